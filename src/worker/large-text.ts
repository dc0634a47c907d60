/** A large text goes to the worker piece by piece, since a sentence on its way takes over 100 times its size. */
import { startOfMessageAt } from "../formats/icu/sign.ts";
import { lineBreaksIn, needsNoSpaces } from "../text/letters.ts";
import { type Alternative, measuresOfAll, picksAmong, type Translation } from "../text/translation.ts";
import { PackedSentences } from "./packed-sentences.ts";

/** In UTF-16 units. A piece holds enough sentences to sort into batches of like length. */
export const LONGEST_PIECE = 32_000;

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
    if (end > 0) return startOfMessageAt(text, least + end);
  }
  return most;
}

/** Chinese sentences have no space between them, and their English translations need one. */
const gapAfter = (source: string, { text }: Translation): string =>
  /[。！？]/.test(source.slice(-1)) && !needsNoSpaces(text.slice(-20)) ? " " : "";

const unpacking = new WeakMap<Translation, () => Iterable<Translation["sentences"]>>();

/** A translation's sentences in parts, so that those of a large text need never be held at once. */
export const sentencesInParts = (translation: Translation): Iterable<Translation["sentences"]> =>
  unpacking.get(translation)?.() ?? [translation.sentences];

/** In place, because the whole and its sentences share their warnings, which copies would double. */
function moveWarnings(piece: Translation, lines: number): void {
  const all = [piece, ...piece.sentences].flatMap((each) => [each, ...each.alternatives]);
  for (const warning of new Set(all.flatMap(({ warnings }) => warnings))) {
    Object.assign(warning, { line: warning.line + lines });
  }
}

interface Piece extends Omit<Translation, "sentences"> {
  /** What follows its text. */
  readonly gap: string;
}

function joined(pieces: readonly Piece[], picks: readonly Alternative[]): Alternative {
  return {
    // Unlike `join`, adding strings copies none of them.
    text: picks.reduce((all, { text }, i) => all + text + pieces[i].gap, ""),
    ...measuresOfAll(picks),
    warnings: picks.flatMap(({ warnings }) => warnings),
  };
}

export async function translateInPieces(
  text: string,
  mostAlternatives: number,
  translate: (piece: string) => Promise<Translation>,
): Promise<Translation> {
  const pieces: Piece[] = [];
  const packed: PackedSentences[] = [];
  let [lines, written] = [0, 0];
  for (let start = 0; start < text.length; ) {
    const source = text.slice(start, endOfPiece(text, start));
    start += source.length;
    const answer = await translate(source);
    moveWarnings(answer, lines);
    packed.push(new PackedSentences(answer, source, written));
    const { sentences: _, ...piece } = answer;
    const gap = start < text.length ? gapAfter(source, answer) : "";
    pieces.push({ ...piece, gap });
    lines += lineBreaksIn(source);
    written += piece.text.length + gap.length;
  }
  const choices = pieces.map((piece) => [piece, ...piece.alternatives]);
  const [whole, ...alternatives] = picksAmong(choices, mostAlternatives).map((picks) => joined(pieces, picks));
  const attention = pieces[0].attention && pieces.flatMap((piece) => piece.attention ?? []);
  let sentences: Translation["sentences"] | undefined;
  const translation = {
    ...{ ...whole, alternatives, ...(attention && { attention }) },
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
