/** What is known by its form to be no language: placeholders, addresses, emoji, code. */
import { JOINING, needsNoSpaces, UNSPACED, WIDE_PUNCTUATION } from "../letters.ts";
import { type Find, type Mark, spanOf } from "../marked.ts";

/** Words, and stretches between two punctuation marks in a script without spaces, are never longer than these. */
const LONGEST_WORD = 200;
const LONGEST_CLAUSE = 2000;

// A pattern that repeats without bound has no `u` flag: with it, a run of some million characters overflows the stack.
const RUN = new RegExp(`[^\\s\\x00-\\x1f\\ufffc${WIDE_PUNCTUATION}]+`, "g");

/** Runs too long to be language. They are marked first, which also bounds the time that the other patterns can take. */
export function findLongRuns(text: string): Find[] {
  const finds: Find[] = [];
  if (text.length <= LONGEST_WORD) return finds;
  for (const match of text.matchAll(RUN)) {
    const [run] = match;
    if (run.length <= LONGEST_WORD || (run.length <= LONGEST_CLAUSE && needsNoSpaces(run))) continue;
    const untranslated = /^\W*\w+:\/\//.test(run) ? undefined : `A run of ${run.length} characters has no space`;
    finds.push({ ...spanOf(match), kind: "address", untranslated });
  }
  return finds;
}

const { raw } = String;

/** Colours and moves of the cursor, links and titles, and the choice of a character set that `tput` adds. */
const TERMINAL_CODES = new RegExp(
  raw`(?:\x1b(?:\[[0-?]{0,80}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)){1,20}`,
  "g",
);
const RESET = new RegExp(raw`\x1b\[(?:0*|2[2-9]|[34]9)[;0]*m(?:\x1b\[K)?$|\x1b\]8;;(?:\x07|\x1b\\)$`);

/** A terminal's codes. A colour and the reset that follows it enclose their words as two tags do. */
export function findTerminalCodes(text: string): Find[] {
  if (!text.includes("\x1b")) return [];
  const codes = Array.from(text.matchAll(TERMINAL_CODES), (match) => ({
    ...spanOf(match),
    resets: RESET.test(match[0]),
  }));
  const opens = (i: number): boolean => codes[i]?.resets === false && codes[i + 1]?.resets === true;
  return codes.map(({ start, end }, i): Find => {
    // Negative, so as to be no element of HTML.
    if (opens(i)) return { start, end, kind: "open", element: -1 - i };
    return opens(i - 1) ? { start, end, kind: "close", element: -i } : { start, end, kind: "unseen" };
  });
}

const IN_LINE = raw`\p{Cc}\u2028\u2029\ufffc`;
const START = raw`(?<!${JOINING}|_)`;
const END = raw`(?!${JOINING}|_)`;

/** Braces, with more braces inside them up to this depth. */
const braces = (depth: number): string =>
  raw`\{(?:[^{}${IN_LINE}]${depth > 1 ? `|${braces(depth - 1)}` : ""}){0,300}\}`;

const EMOJI = raw`\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}`;
const IN_URL = raw`[^\s<>"“”„«»(){}${IN_LINE}${UNSPACED}${WIDE_PUNCTUATION}${EMOJI}]`;
const URL_REST = raw`(?:${IN_URL}|\(${IN_URL}*\)|${braces(2)}|(?<=[/=#])[${UNSPACED}]+)+(?<![.,;:!?'’*\]…])`;
const PRINTF = raw`%(?:\d+\$|\(\w+\))?[-+#0]?\d*(?:\.\d+)?(?:ll?|h|z)?[sdiufFeEgGxXocp@]`;
/** With hyphens it may hold no small letters but those of hexadecimal numbers, which "25-year-old" does. */
const LONG_CODE = raw`(?=[a-zA-Z-]*\d)(?=[a-zA-Z\d-]{12})(?:[A-Za-f\d]+(?:-[A-Za-f\d]+)+|[a-zA-Z\d]{12,})`;
const COUNT = /^%.*[diuf]$|^\W+(n|\w*([cC]ount|[nN]umber|[tT]otal|[aA]mount)|num\w*)\W+s?$/;

type Pattern = readonly [source: string, mark: (found: string) => Omit<Mark, "written">];

function placeholder(found: string): Omit<Mark, "written"> {
  if (/^\{(%|\{\s*([#/^]|(else|end|if|range)\b))/.test(found)) return { kind: "symbol" }; // the logic of a template
  const byPosition = /^(%[^${(]+|\{(:.*)?\})$/.test(found);
  return {
    kind: COUNT.test(found) ? "number" : "name",
    keeps: byPosition ? "order" : undefined,
    untranslated: /^\{\s*\w+\s*,\s*(plural|select)/.test(found) ? "A message has plural or select forms" : undefined,
  };
}

/** A model that writes one of these has invented it, since it is never shown one. */
const NEVER_WRITTEN: readonly Pattern[] = [
  [raw`(?:https?://|${START}(?:[a-zA-Z][a-zA-Z+]{1,15}://|www\.|mailto:))${URL_REST}`, () => ({ kind: "address" })],
  [
    raw`${START}${JOINING}(?:${JOINING}|[._%+-]){0,63}@${JOINING}(?:[.-]{0,2}${JOINING}){0,80}\.[a-zA-Z]{2,}`,
    () => ({ kind: "address" }),
  ],
  [raw`[%$#]?${braces(4)}|%[A-Z][A-Z_]+%|\$(?:[a-zA-Z_]\w*)\$?`, placeholder],
  [raw`%%`, () => ({ kind: "symbol" })],
  // After a digit, % is more likely a percentage: "100%ig".
  [raw`(?<!\d)${PRINTF}|%[sd](?!\p{L})|(?<!\d)%\d(?!\d)`, placeholder],
  [raw`</?[a-zA-Z\d][\w:.-]*(?:\s[^<>=${IN_LINE}]{0,80}=[^<>${IN_LINE}]{0,500})?\s?/?>`, () => ({ kind: "symbol" })],
  [raw`&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#x\w{1,6});|>>\w{2,12}<<`, () => ({ kind: "symbol" })],
  [
    raw`(?:[${EMOJI}]|[#*\d]\ufe0f?\u20e3)[${EMOJI}\ufe0e\ufe0f\u200d\u{e0020}-\u{e007f}]*`,
    (found) => ({ kind: /^[©®™]$/.test(found) ? "symbol" : "pause" }),
  ],
];

const OTHERS: readonly Pattern[] = [
  [raw`\x60[^\x60${IN_LINE}]{1,200}\x60`, () => ({ kind: "name" })],
  [
    raw`${START}(?:[a-zA-Z\d-]+\.)+(?:com|org|net|edu|gov|io|dev)${END}(?:/(?:${URL_REST})?)?`,
    () => ({ kind: "address" }),
  ],
  // @handles, #hashtags and snake_case
  [raw`${START}(?:[@#][a-zA-Z]\w+|[a-zA-Z\d]+_+[a-zA-Z\d]\w*)${END}`, () => ({ kind: "name" })],
  // Dates, versions, and codes too long for any model to copy
  [raw`${START}(?:\d{4}-\d\d-\d\d|\d+(?:\.\d{1,2}){2,}|${LONG_CODE})${END}(?!\.\d)`, () => ({ kind: "number" })],
  [raw`(?<!\S)(?::[a-z_]{2,30}:|[:;]-?[()DP]|<3)(?![^\s\ufffc])|\\n`, () => ({ kind: "pause" })],
];

/** Most text has none of these signs, and is spared the patterns. */
const SIGNS = /[^ -!"'-)+-:?A-Z[\]a-z\u00c0-\u024f\u0370-\u1fff\u2010-\u2027\n]|[.:]\S|[\da-zA-Z]\d{2}|\d[a-zA-Z]/;

function finder(patterns: readonly Pattern[]): (text: string) => Find[] {
  let any: RegExp | undefined;
  return (text) => {
    if (!SIGNS.test(text)) return [];
    any ??= new RegExp(patterns.map(([source]) => `(${source})`).join("|"), "gu");
    return Array.from(text.matchAll(any), (match) => {
      const [, mark] = patterns[match.findIndex((group, i) => i > 0 && group !== undefined) - 1];
      return { ...spanOf(match), ...mark(match[0]) };
    });
  };
}

export const findPatterns = finder([...NEVER_WRITTEN, ...OTHERS]);
export const findInventions = finder(NEVER_WRITTEN);
