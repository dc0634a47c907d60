/** Which characters would be markup where a text lands, and how each is written there. */
import { type Code, type RichText, tidy, writeRich } from "../../text/rich.ts";

export interface Escaping {
  /** Matches single characters. It sees the codes too. */
  readonly unsafe: RegExp;
  escaped(character: string): string;
}

const { raw } = String;
const NAMED: Record<string, string> = { "&": "&amp;", "<": "&lt;", '"': "&quot;" };
export const reference = (character: string): string => NAMED[character] ?? `&#${character.codePointAt(0)};`;
const backslashed = (character: string): string => (/[&<\w]/.test(character) ? reference(character) : `\\${character}`);

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "gu");
const REFERENCE = raw`&(?=#?\w+;)`;
const INLINE = [
  raw`[\\\x60*[\]<{}|~$]`,
  raw`(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])`,
  raw`!(?=\[)|[(:](?<=\].)`,
  REFERENCE,
];
/** What would start a list, heading, quotation, rule, table, admonition or import after `start`. */
const blockStarts = (start: string): string[] => [
  raw`(?=[>=#+-]|:[: -]|!!!|\?\?\?|import |export )(?<=${start}).`,
  raw`[.)](?![^\s])(?<=${start}\d{1,9}.)`,
];
const NEW_LINE = raw`[\r\n][ \t>]{0,200}`;

export const IN_PARAGRAPH: Escaping = {
  unsafe: anyOf(...INLINE, ...blockStarts(`(?:^|${NEW_LINE})`)),
  escaped: backslashed,
};
/** A heading, a cell or an image's description. */
export const IN_LINE: Escaping = {
  unsafe: anyOf(...INLINE, ...blockStarts(NEW_LINE), raw`#(?<!\S.)(?=#*$)`),
  escaped: backslashed,
};
export const IN_LINK_TITLE = (quote: string): Escaping => ({
  unsafe: anyOf(raw`[\\|${quote === "(" ? "()" : quote}]`, REFERENCE),
  escaped: backslashed,
});
export const IN_HTML: Escaping = { unsafe: anyOf("<", raw`&(?=[#\w])`, raw`\{(?=[{%])`), escaped: reference };
export const IN_ATTRIBUTE = (quote: string): Escaping => ({
  unsafe: anyOf(`[<|${quote}]`, raw`&(?=[#\w])`),
  escaped: reference,
});
export const IN_SHORTCODE = (quote: string): Escaping => ({
  unsafe: anyOf(raw`[\\${quote}]`, raw`\}(?<=[%}].)`),
  escaped: (character) => (character === "}" ? " }" : `\\${character}`),
});

function mapUnsafe(text: RichText, { unsafe }: Escaping, change: (character: string) => string | Code): RichText {
  const places = new Set(Array.from(writeRich(text).matchAll(unsafe), ({ index }) => index));
  if (places.size === 0) return text;
  let at = 0;
  return tidy(
    text.flatMap((part): RichText => {
      const start = at;
      at += typeof part === "string" ? part.length : part.written.length;
      return typeof part === "string"
        ? part.split("").map((each, i) => (places.has(start + i) ? change(each) : each))
        : [part];
    }),
  );
}

export const escaped = (text: RichText, escaping: Escaping): string =>
  writeRich(mapUnsafe(text, escaping, escaping.escaped));

/** Records where an author left such a character bare, so that their own text is written back as they wrote it. */
export const withBareSpellings = (text: RichText, escaping: Escaping): RichText =>
  mapUnsafe(tidy(text), escaping, (character) => ({ kind: "spelling", written: character, reads: character }));

export const isBare = (part: string | Code): part is Code & { kind: "spelling" } =>
  typeof part !== "string" && part.kind === "spelling" && part.written === part.reads;
