/** Strings that their authors wrapped by hand, as in an e-mail's template or a YAML block. */
import { MARK } from "../text/marked.ts";
import { type RichText, tidy, writeRich } from "../text/rich.ts";
import type { RichTranslation } from "../text/translation.ts";

/** A shorter line was ended on purpose. */
const SHORTEST_WRAPPED = 30;
const LINE_BREAK = /([ \t]*\r?\n[ \t]*)/;
const SMALL_WORD = /(?:^| )(?:an?|and|at|by|for|from|in|of|on|or|the|to|with|your)$/;
/** A row of a table, as in a program's help: "add   Adds a file". */
const ROW = /^\S+(?: \S+)?(?: {2}|\t| [-=] |: )/;
/** A space that is in no tag or placeholder. */
const FREE_SPACE = /\{[^{}]{0,300}\}|<[^<>]{0,2000}>|\([^()]{0,300}\)|`[^`]{0,300}`|(?<=\S)( )(?=[^\s:;!?»%])/g;

interface Wrap {
  readonly written: string;
  /** How far along its line it stands, from 0 to 1. */
  readonly share: number;
}

/** Each code is one mark. */
const flat = (text: RichText): string => text.map((part) => (typeof part === "string" ? part : MARK)).join("");

function withCodes(flattened: string, text: RichText): RichText {
  const codes = text.flatMap((part): RichText => (typeof part === "string" ? (part.match(/\ufffc/g) ?? []) : [part]));
  return tidy(flattened.split(MARK).flatMap((words, i) => (i === 0 ? [words] : [codes[i - 1], words])));
}

function runsOn(line: string, next: string): boolean {
  if (line.length < SHORTEST_WRAPPED || ROW.test(next)) return false;
  const end = line.slice(-10);
  return /[\p{L}\d,\ufffc]$/u.test(end) && (/^\p{Ll}/u.test(next) || (SMALL_WORD.test(end) && /^[^-*•]/.test(next)));
}

/** The text with its sentences joined, and for each of its lines the wraps that it had. */
function unwrapped(flattened: string): { text: string; wraps: Wrap[][] } {
  const pieces = flattened.split(LINE_BREAK);
  const lines = [{ text: pieces[0], breaks: [] as [written: string, at: number][], end: "" }];
  for (let i = 1; i < pieces.length; i += 2) {
    const line = lines[lines.length - 1];
    if (runsOn(pieces[i - 1], pieces[i + 1])) {
      line.breaks.push([pieces[i], line.text.length]);
      line.text += ` ${pieces[i + 1]}`;
    } else {
      line.end = pieces[i];
      lines.push({ text: pieces[i + 1], breaks: [], end: "" });
    }
  }
  return {
    text: lines.map(({ text, end }) => text + end).join(""),
    wraps: lines.map(({ text, breaks }) => breaks.map(([written, at]) => ({ written, share: at / text.length }))),
  };
}

/** At the spaces nearest to where its source was wrapped. */
function rewrapped(line: string, wraps: readonly Wrap[] = []): string {
  const spaces = Array.from(line.matchAll(FREE_SPACE)).flatMap((match) => (match[1] ? match.index : []));
  let [wrapped, taken, next] = ["", 0, 0];
  for (const { written, share } of wraps) {
    const distance = (i: number): number => Math.abs(spaces[i] - share * line.length);
    while (distance(next + 1) < distance(next)) next++;
    if (next === spaces.length) break;
    wrapped += line.slice(taken, spaces[next]) + written;
    taken = spaces[next++] + 1;
  }
  return wrapped + line.slice(taken);
}

/** A sentence that runs over several lines is translated whole, and wrapped into as many again. */
export async function translateWrapped(
  source: RichText,
  translate: (text: RichText) => Promise<RichTranslation>,
): Promise<RichTranslation> {
  const flattened = flat(source);
  // A long run of spaces would make the search for line breaks quadratic.
  if (!flattened.includes("\n") || /[ \t]{200}/.test(flattened)) return translate(source);
  const { text, wraps } = unwrapped(flattened);
  if (text === flattened) return translate(source);

  function wrapped<Each extends Pick<RichTranslation, "text" | "parts">>(each: Each): Each {
    const own = each.parts ?? [each.text];
    const lines = flat(own).split("\n");
    const parts = withCodes(lines.map((line, i) => rewrapped(line, wraps[i])).join("\n"), own);
    return { ...each, parts, text: writeRich(parts) };
  }
  const translation = await translate(withCodes(text, source));
  return { ...wrapped(translation), alternatives: translation.alternatives.map(wrapped) };
}
