/** A large text goes to the worker piece by piece, since a sentence on its way takes over 100 times its size. */
import { combined, moved } from "../formats/icu/combine.ts";
import { needsNoSpaces } from "../text/letters.ts";
import type { Translation } from "../text/translation.ts";
import { PackedSentences } from "./packed-sentences.ts";

/** In UTF-16 units. A piece holds enough sentences to sort into batches of like length. */
export const LONGEST_PIECE = 100_000;

/** Where a piece may end, best first: a paragraph, a line, a sentence whose last word is no abbreviation, and so on. */
const ENDS = [
  /\n[ \t]*\r?\n/g,
  /\r\n?|[\n\t\u2028\u2029]/g,
  /\s\p{Ll}{7,30}[.!?] +(?=\p{Lu})|[。！？](?=\p{L})/gu,
  /\p{Sentence_Terminal}\s+(?=\p{L})/gu,
  /\s/g,
  /[^\p{M}\p{Cs}\u200d](?=[^\p{M}\p{Cs}\u200d])/gu,
];

function endOfPiece(text: string, start: number): number {
  const [least, most] = [start + LONGEST_PIECE / 2, start + LONGEST_PIECE];
  if (most >= text.length) return text.length;
  // Not between the halves of CRLF.
  const window = text.slice(least, text[most] === "\n" ? most + 1 : most);
  for (const pattern of ENDS) {
    let end = 0;
    for (const { index, 0: found } of window.matchAll(pattern)) end = index + found.length;
    if (end > 0) return least + end;
  }
  return most;
}

function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Chinese sentences have no space between them, and their English translations need one. */
const gapAfter = (source: string, { text }: Translation): string =>
  /[。！？]/.test(source.slice(-1)) && !needsNoSpaces(text.slice(-20)) ? " " : "";

const unpacking = new WeakMap<Translation, () => Iterable<Translation["sentences"]>>();

/** A translation's sentences in parts, so that those of a large text need never be held at once. */
export const sentencesInParts = (translation: Translation): Iterable<Translation["sentences"]> =>
  unpacking.get(translation)?.() ?? [translation.sentences];

export async function translateInPieces(
  text: string,
  mostAlternatives: number,
  translate: (piece: string) => Promise<Translation>,
): Promise<Translation> {
  const pieces: Translation[] = [];
  const gaps: string[] = [];
  const packed: PackedSentences[] = [];
  let [lines, written] = [0, 0];
  for (let start = 0; start < text.length; ) {
    const source = text.slice(start, endOfPiece(text, start));
    start += source.length;
    const piece = moved(await translate(source), (line) => line + lines);
    packed.push(new PackedSentences(piece, source, written));
    pieces.push({ ...piece, sentences: [] });
    gaps.push(start < text.length ? gapAfter(source, piece) : "");
    lines += lineBreaksIn(source);
    written += piece.text.length + gaps[gaps.length - 1].length;
  }
  // Unlike `join`, adding strings copies none of them.
  const whole = combined(pieces, mostAlternatives, (picks) => ({
    text: picks.reduce((all, pick, i) => all + pick.text + gaps[i], ""),
  }));
  let sentences: Translation["sentences"] | undefined;
  const translation = {
    ...whole,
    get sentences() {
      sentences ??= packed.splice(0).flatMap((each) => each.unpacked(whole.text));
      return sentences;
    },
  };
  unpacking.set(translation, function* () {
    for (const each of packed) yield each.unpacked(whole.text);
    if (sentences) yield sentences;
  });
  return translation;
}
