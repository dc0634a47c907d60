/** What is known by its form to be no language. Where two rules match at one place, the first listed wins. */
import { JOINING, UNSPACED, WIDE_PUNCTUATION } from "../letters.ts";
import type { Mark } from "../marked.ts";

export interface Treatment extends Omit<Mark, "written"> {
  /** The model reads it as it is, and gets a stand-in only if it then fails to copy it. */
  readonly isTried?: boolean;
  /** An `open` and a `close` with the same pair enclose their words. One without a partner is a symbol. */
  readonly pair?: string;
}

export interface Rule {
  readonly name: string;
  /** It captures no group. */
  readonly pattern: string;
  /** A function is given the match and the text round it. If it gives nothing, the match is ordinary text. */
  readonly is: Treatment | ((found: string, around: string) => Treatment | undefined);
  /** No model is shown one, so one that a model writes is its invention. */
  readonly isNeverWritten?: boolean;
}

const { raw } = String;

const IN_LINE = raw`\p{Cc}\u2028\u2029\ufffc`;
const START = raw`(?<!${JOINING}|_)`;
const END = raw`(?!${JOINING}|_)`;
/** After a space, or a bracket or quotation mark that opens. */
const FREE = raw`(?<![^\s\ufffc(\["'“„«‘${UNSPACED}${WIDE_PUNCTUATION}])`;

/** Brackets, with more of the same inside them up to this depth. */
const nested = (open: string, close: string, depth: number): string =>
  raw`\x${open}(?:[^\x${open}\x${close}${IN_LINE}]${depth > 1 ? `|${nested(open, close, depth - 1)}` : ""}){0,300}\x${close}`;
const braces = (depth: number): string => nested("7b", "7d", depth);
const PARENTHESES = nested("28", "29", 3);

const EMOJI = raw`\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}`;
const IN_URL = raw`[^\s<>"“”„«»(){}${IN_LINE}${UNSPACED}${WIDE_PUNCTUATION}${EMOJI}]`;
const URL_REST = raw`(?:${IN_URL}|\(${IN_URL}*\)|${braces(2)}|(?<=[/=#])[${UNSPACED}]+)+(?<![.,;:!?'’*\]…])`;
const PRINTF = raw`%(?:\d+\$|\(\w+\)|\[\d\])?[-+#0]?\d*(?:\.\d+)?(?:ll?|h|z)?(?:[sdiufFeEgGxXocp@]|[vqwtT](?!\p{L}))`;
/** With hyphens it may hold no small letters but those of hexadecimal numbers, which "25-year-old" does. */
const LONG_CODE = raw`(?=[a-zA-Z-]*\d)(?=[a-zA-Z\d-]{12})(?:[A-Za-f\d]+(?:-[A-Za-f\d]+)+|[a-zA-Z\d]{12,})`;
const OCTET = raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const STRESSED = raw`\p{L}[^*_\n]{0,200}(?<!\s)`;
const LINK_TARGET = raw`\](?:\([^\s()]*(?:\([^\s()]*\)[^\s()]*)?(?: "[^"\n]{0,200}")?\)|\[[\w -]{1,40}\])`;

const SEGMENT = raw`[\p{L}\d_.@*~%$+-]`;
const PATH_REST = raw`(?:${SEGMENT}|/|${braces(2)})*(?<![.])`;
const FOLDER = raw`[^\s\\/:?"<>|${IN_LINE}]+(?: [\p{Lu}\d(][^\s\\/:?"<>|${IN_LINE}]*){0,3}\\`;
const WINDOWS_END = raw`(?:${FOLDER}){0,40}(?:Program Files|[^\s:?"<>|${IN_LINE}]*)(?<![.,;!'”)])`;
/** Endings with a vowel could be a word after a full stop that lacks its space, so they are listed. */
const ENDING = raw`(?:[b-df-hj-np-tv-xz]{2,5}|[a-z]+\d[a-z]?|7z|c|h|aac|apk|app|arb|avi|bak|bat|bin|conf|config|dat|de|deb|docx?|env|epub|eu|exe|flac|gif|go|gradle|ico|info|ini|ipynb|iso|jar|java|jpeg|json|jsonl|key|lock|log|lua|mov|msi|od[pst]|ogg|pem|pot?|properties|py|rar|swift|tar|tex|tiff?|toml|uk|vue|wasm|wav|web[mp]|xlf|ya?ml|zip|CSV|DOCX?|EXE|GIF|JPE?G|MP[34]|PDF|PNG|TXT|XLSX?|ZIP)`;
const FILE = raw`(?:[\p{L}\d_][\p{L}\d_-]*(?:\.[\w-]+){0,5}|\*)\.${ENDING}${END}`;
const MODIFIER = "(?:Ctrl|CTRL|Control|Strg|Cmd|CMD|Command|Alt|ALT|AltGr|Option|Shift|SHIFT|Meta|Super|Win|Fn|⌘)";

const COUNT =
  /^%.*[diuf]$|^\W+(n|min|max|size|seconds|minutes|hours|days|\w*([cC]ount|[nN]umber|[tT]otal|[aA]mount)|num\w*)\W*s?$/;
const SPEAKS_OF_MONEY =
  /\b(cost|pric|pay|paid|spen[dt]|worth|fees?\b|earn|owe|charg|cheap|sell|sold|buy|bought|donat|per |[mb]illion)/i;
const BLOCK = /^(?:p|div|br|hr|li|ul|ol|h\d|t[rdh]|table|blockquote|section)$/i;

function placeholder(found: string): Treatment {
  if (/^\{(%|\{\s*([#/^]|(else|end|if|range)\b))/.test(found)) return { kind: "symbol" }; // the logic of a template
  const byPosition = /^(%[^${([A-Z]+[A-Z]?|%T|\{(:.*)?\})$/.test(found) && !/^%\d+$/.test(found);
  return {
    kind: COUNT.test(found) ? "number" : "name",
    keeps: byPosition ? "order" : undefined,
    untranslated: /^\{\s*\w+\s*,\s*(plural|select)/.test(found) ? "A message has plural or select forms" : undefined,
  };
}

function tag(found: string, around: string): Treatment {
  const [, slash, name] = /^<(\/?)([\w:.-]+)/.exec(found) ?? [];
  if (BLOCK.test(name)) return { kind: "pause" };
  // Elements that touch are apart in meaning, as a symbol keeps them.
  if (found.endsWith("/>") || (slash && around.includes(`${found}<${name}`))) return { kind: "symbol" };
  return { kind: slash ? "close" : "open", pair: name };
}

const numbered = (found: string, around: string): Treatment | undefined =>
  (found === "$1" || /\$1(?![\d.,]?\d)/.test(around)) && !SPEAKS_OF_MONEY.test(around) ? { kind: "name" } : undefined;

const NAME: Treatment = { kind: "name" };
const ADDRESS: Treatment = { kind: "address" };
const SYMBOL: Treatment = { kind: "symbol" };
const PAUSE: Treatment = { kind: "pause" };
const TRIED: Treatment = { kind: "name", isTried: true };
const TRIED_NUMBER: Treatment = { kind: "number", isTried: true };

const rule = (name: string, is: Rule["is"], pattern: string): Rule => ({ name, is, pattern });
const neverWritten = (...row: Parameters<typeof rule>): Rule => ({ ...rule(...row), isNeverWritten: true });

// biome-ignore format: a table
export const RULES: readonly Rule[] = [
  neverWritten("https://example.org", ADDRESS, raw`(?:https?://|${START}(?:[a-zA-Z][a-zA-Z+]{1,15}://|www\.|mailto:))${URL_REST}`),
  neverWritten("ann@example.org", ADDRESS, raw`${START}${JOINING}(?:${JOINING}|[._%+-]){0,63}@${JOINING}(?:[.-]{0,2}${JOINING}){0,80}\.[a-zA-Z]{2,}`),
  rule("C:\\Users\\Ann", TRIED, raw`${FREE}(?:[A-Za-z]:|\\|\.\.?|%\w+%)\\${WINDOWS_END}`),

  // Placeholders
  rule("{\\an8}", SYMBOL, raw`\{\\[^{}${IN_LINE}]{1,300}\}`),
  neverWritten("$t(key), \\(name), $(HOME)", placeholder, raw`(?:\$t?|\\)${PARENTHESES}`),
  neverWritten("{name}, $NAME$, %NAME%", placeholder, raw`[%$#]?${braces(4)}|%[A-Z][A-Z_]+(?:%|\d*${END})|\$(?:[a-zA-Z_]\w*)\$?`),
  neverWritten("%%", SYMBOL, "%%"),
  // After a digit, % is more likely a percentage: "100%ig".
  neverWritten("%s, %1$d, %1", placeholder, raw`(?<!\d)${PRINTF}|%[sd](?!\p{L})|(?<!\d)%\d(?!\d)`),
  rule("[[name]], <%= name %>", placeholder, raw`\[\[[^\[\]${IN_LINE}]{1,100}\]\]|<%[=-]?[^%${IN_LINE}]{1,200}%>`),
  rule("@:key", NAME, raw`@(?:\.\w+)?:(?:${braces(1)}|${PARENTHESES}|[\w.|-]*\w)`),
  rule(":name", placeholder, raw`${FREE}:[a-zA-Z_]\w+(?![\w:])`),
  rule("$1", numbered, raw`${START}\$\d(?![\d.,]?\d|\w)`),

  // Markup
  rule("<head>...</head>", NAME, raw`${START}<\w{1,20}>(?:\.\.\.|…)</\w{1,20}>`),
  neverWritten("<b>, <1>", tag, raw`</?[a-zA-Z\d][\w:.-]*(?:\s[^<>=${IN_LINE}]{0,80}=[^<>${IN_LINE}]{0,500})?\s?/?>`),
  neverWritten("&nbsp;, >>fra<<", SYMBOL, raw`&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#x\w{1,6});|>>\w{2,12}<<`),
  rule("a footnote's [1]", SYMBOL, raw`\[(?:\d{1,3}(?:[,–-] ?\d{1,3}){0,9}|\^[\w-]{1,30})\](?!\()`),
  rule("[ of a link", { kind: "open", pair: "[" }, raw`!?\[(?=(?:[^\[\]\n]|\[[^\[\]\n]{0,200}\]){1,300}${LINK_TARGET})`),
  rule("](target)", { kind: "close", pair: "[" }, LINK_TARGET),
  rule("**bold", (found) => ({ kind: "open", pair: found }), raw`${FREE}(?:\*\*|~~)(?=[^\s*~])`),
  rule("bold**", (found) => ({ kind: "close", pair: found }), raw`(?<=[^\s*~])(?:\*\*|~~)(?![\p{L}\d*~])`),
  rule("*stress", (found) => ({ kind: "open", pair: found }), raw`${FREE}(?:\*(?=${STRESSED}\*${END})|_(?=${STRESSED}_${END}))`),
  rule("stress*", (found) => ({ kind: "close", pair: found }), raw`(?:\*(?<=${FREE}\*${STRESSED}\*)|_(?<=${FREE}_${STRESSED}_))${END}`),
  rule("`code`", NAME, raw`\x60[^\x60${IN_LINE}]{1,200}\x60`),
  rule("\\N, \\n", PAUSE, raw`(?:\\r)?\\[nN]|\\[ht](?![a-z])`),

  // Symbols
  neverWritten("emoji", (found) => (/^[©®™]$/.test(found) ? SYMBOL : PAUSE), raw`(?:[${EMOJI}]|[#*\d]\ufe0f?\u20e3)[${EMOJI}\ufe0e\ufe0f\u200d\u{e0020}-\u{e007f}]*`),
  rule(":smile:, ;-)", PAUSE, raw`(?<!\S)(?::[a-z_]{2,30}:|[:;]-?[()DP]|<3)(?![^\s\ufffc])`),

  // Names of things in a computer
  rule("example.org", ADDRESS, raw`${START}(?:[a-zA-Z\d-]+\.)+(?:com|org|net|edu|gov|io|dev)${END}(?:/(?:${URL_REST})?)?`),
  rule("/usr/bin, ~/notes", TRIED, raw`${FREE}(?:~|\.\.?)?/[\p{L}_.]${PATH_REST}`),
  rule("src/index.ts, notes.txt", TRIED, raw`${START}(?:[\w.-]+[/\\]){0,20}${FILE}`),
  rule(".env, a.b.c, run()", TRIED, raw`${FREE}\.[a-zA-Z][\w.-]*\w|${START}(?:[a-z]\w+(?:\.[a-zA-Z]\w+){2,}|[a-zA-Z_][\w.]*\(\))`),
  rule("rows[i][j]", TRIED, raw`${START}[a-zA-Z_][\w.]{0,40}(?:(?:\[[a-z]\w{0,20}\]){2,9}|\[[ijk]\])`),
  rule("--force, -v", TRIED, raw`${FREE}(?:--[a-zA-Z][\w-]*(?:=[^\s\ufffc]*[\w/])?|-(?:[a-zA-Z]|[b-df-hj-np-tv-xz]{2,6})${END})`),
  rule("Ctrl+S", NAME, raw`${START}(?:${MODIFIER}(?: ?\+ ?|-(?=[A-Z]${END}|${MODIFIER})))+(?:[\p{L}\d]+|[^\s\ufffc])`),
  rule("@ann, #news, snake_case", NAME, raw`${START}(?:[@#][a-zA-Z]\w+|__\w+__|[a-zA-Z\d]+_+[a-zA-Z\d]\w*)${END}`),

  // Codes
  rule("2024-01-15, 1.2.3, long codes", { kind: "number" }, raw`${START}(?:\d{4}-\d\d-\d\d|\d+(?:\.\d{1,2}){2,}|\d{1,3}(?:\.\d{1,3}){2}\.\d\d?|${LONG_CODE})${END}(?!\.\d)`),
  rule("10.0.0.255", TRIED_NUMBER, raw`${START}(?<!\d\.)${OCTET}(?:\.${OCTET}){3}(?::\d{2,5}|/\d\d?)?${END}(?![.,]\d)`),
  rule("+1 (555) 010-4477", TRIED_NUMBER, raw`${START}(?:\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d{1,4}){2,6}|\(\d{2,5}\) ?\d{2,4}(?:[ -]?\d{2,4}){1,3}|0\d{1,4}(?:[ /-]\d{2,8}){2,4}|(?:1-)?\d{3}[-.]\d{3}[-.]\d{4})${END}`),
  rule("03/04/2021, 1:02:03", TRIED_NUMBER, raw`${START}(?:\d{1,4}(?:(?:/\d{1,4}){2,}|(?::\d\d){2,}|(?:-\d{1,4}){2,})|\d\d?\.\d\d?\.\d{4})${END}`),
  // Not 5GB, 9AM, 21ST and $5M, which are values.
  rule("42A, LH456, x86", TRIED_NUMBER, raw`${START}(?<!\p{Sc}|\d[.,:])(?!\d+(?:[KMGT]B|[AP]M|ST|ND|RD|TH)${END}|\d+0S${END})(?:[A-Z]+-?\d[A-Z\d]*(?:-[A-Z\d]+)*|\d+[A-Z][A-Z\d]*|[a-zA-Z]{1,6}\d+[a-zA-Z\d]*|\d+[a-f])(?:\.\d+)*${END}`),
  rule("camelCase", TRIED, raw`${START}[a-z]+[A-Z][a-z]\w*${END}`),
];
