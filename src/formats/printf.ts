/** The placeholders of C, Java and Apple's strings. A translation may swap them, since they can be numbered. */
import { type Code, type RichText, tidy } from "../text/rich.ts";
import { withEnclosing } from "./enclosing.ts";
import { HTML_TAG, htmlTag, type Tag, withPairs } from "./tag-pairs.ts";

const { raw } = String;
/** A space is no flag here, nor "%" after a digit a placeholder: "100% sure" and "50%off" are words. */
const LAYOUT = raw`[-+#0,]{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh?|ll?|[qzLj])?`;
const ARGUMENT = raw`(?<!\d)%(?:\d{1,3}\$|<)?(?:\(\w{1,80}\))?(?:#@\w{1,80}@|${LAYOUT}(?:t[a-zA-Z]|[@aAbcCdDeEfFgGioOprsSuUxX]))`;
const AFTER_PERCENT = new RegExp(`(%[%n]|${ARGUMENT}|%)`);

const isArgument = (piece: string): boolean => piece.length > 1 && !/^%[%n]/.test(piece);

function codeFor(written: string): Code {
  const kind = /[diuDUf]$|^%\((count|num|total)\w*\)/.test(written) ? "number" : "name";
  return { kind, written, position: /^%(\d+\$|\(|<)/.test(written) ? 0 : 1 };
}

/** For markup that holds a placeholder, which cannot be numbered without changing the markup. */
export function argumentWithin(markup: string): Partial<Code> {
  const found = markup.split(AFTER_PERCENT).find((piece, i) => i % 2 === 1 && isArgument(piece));
  if (!found) return {};
  const { kind, position } = codeFor(found);
  return { kind, position, ...(position && { keeps: "order" }) };
}

const ADDRESS = /(https?:\/\/[^\s"<>%]{0,500}%[^\s"<>]{0,500}[^\s"<>.,;:!?)])/;

/** A tag or an address with a placeholder in it is one code, so that the placeholder does not cut it in two. */
function withHolders(text: RichText): RichText {
  const split = (parts: RichText, pattern: RegExp, codeOf: (written: string) => Tag): RichText =>
    parts.flatMap((part): RichText => {
      if (typeof part !== "string") return [part];
      return part
        .split(pattern)
        .map((piece, i) => (i % 2 === 0 ? piece : { ...argumentWithin(piece), ...codeOf(piece) }));
    });
  const hasTagged = text.some((part) => typeof part === "string" && /<[a-zA-Z][^<>]{0,2000}%/.test(part));
  const tagged = hasTagged ? withPairs(split(text, HTML_TAG, htmlTag)) : text;
  return split(tagged, ADDRESS, (written) => ({ kind: "address", written }));
}

/**
 * Makes a code of each placeholder. Where there is one, "%%" reads as "%".
 * `canNumber` is false for a language that has no "%1$s", as Python has none.
 */
export function withArguments(text: RichText, canNumber = true): RichText {
  const read = (piece: string, i: number): string | Code => {
    if (i % 2 === 0) return piece;
    if (piece === "%") return { kind: "symbol", written: piece };
    if (piece === "%n") return { kind: "pause", written: piece };
    return piece === "%%" ? "%" : codeFor(piece);
  };
  const parts = withHolders(text).flatMap((part) =>
    typeof part === "string" ? part.split(AFTER_PERCENT).map(read) : [part],
  );
  const found = argumentsIn(parts);
  if (found.length === 0) return withEnclosing(text);

  const isFixed = !canNumber || found.some(({ written, keeps }) => keeps === "order" || /^%(<|.*\*)/.test(written));
  let position = 0;
  return withEnclosing(tidy(parts)).map((part) =>
    typeof part === "string" || !part.position
      ? part
      : { ...part, position: ++position, ...(isFixed && { keeps: "order" }) },
  );
}

const argumentsIn = (text: RichText): Code[] =>
  text.filter((part): part is Code => typeof part !== "string" && part.position !== undefined);

/** The reverse: placeholders that have changed places are numbered, and a percent sign among them is doubled. */
export function writingArguments(text: RichText): RichText {
  const found = argumentsIn(text);
  if (found.length === 0) return text;
  const unnumbered = found.filter(({ position }) => position);
  const haveMoved = unnumbered.some(({ position, keeps }, i) => position !== i + 1 && keeps !== "order");
  return text.map((part) => {
    if (typeof part === "string") return part.replaceAll("%", "%%");
    return haveMoved && part.position ? { ...part, written: `%${part.position}$${part.written.slice(1)}` } : part;
  });
}
