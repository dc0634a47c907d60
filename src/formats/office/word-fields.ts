/** A field of Word is a row of runs: a beginning, its instruction, a separator, what it shows, and an end. */
import { contentOf, field, type Inline } from "./inline.ts";

export type FieldPiece = Inline & { readonly step?: string; readonly instruction?: string };

/** What these show is a writer's words. All others show a number, a date or a name, which Word fills in again. */
export const showsProse = (instruction: string): boolean =>
  /^\s*(HYPERLINK|TOC|INDEX|FORMTEXT|REF(?!.*\\[nrw]\b))\b/i.test(instruction);

/** Whether they can be moved as one, with no element that starts or ends among them cut in two. */
function isWhole(pieces: readonly FieldPiece[]): boolean {
  const open = new Set<unknown>();
  for (const piece of pieces) {
    if (piece.kind === "open" && !piece.isLoose) open.add(piece.pair);
    if (piece.kind === "close" && !piece.isLoose && !open.delete(piece.pair)) return false;
  }
  return open.size === 0;
}

function folded(pieces: readonly FieldPiece[]): readonly FieldPiece[] {
  const separator = pieces.findIndex(({ step }) => step === "separate");
  const [code, shown] =
    separator < 0 ? [pieces, []] : [pieces.slice(0, separator + 1), pieces.slice(separator + 1, -1)];
  if (separator < 0 || !showsProse(code.map(({ instruction = "" }) => instruction).join(""))) {
    const words = shown.map((piece) => piece.words ?? (piece.kind === "unseen" ? "" : "\ufffc")).join("");
    return isWhole(pieces) ? [field(words.trim(), contentOf(pieces))] : pieces;
  }
  if (!isWhole(code)) return pieces;
  const range = { pair: pieces[0], isLoose: true };
  return [
    { kind: "open", ...range, content: contentOf(code) },
    ...shown,
    { kind: "close", ...range, content: contentOf(pieces.slice(-1)) },
  ];
}

/** Word itself nests 20 at most. */
const MOST_DEPTH = 64;

/** A field that goes on in another paragraph, as a table of contents does, stays in its pieces. */
export function withFields(pieces: readonly FieldPiece[]): Inline[] {
  const done: FieldPiece[] = [];
  const begun: number[] = [];
  for (const piece of pieces) {
    if (piece.step === "begin" && begun.length < MOST_DEPTH) begun.push(done.length);
    done.push(piece);
    const start = piece.step === "end" ? begun.pop() : undefined;
    if (start !== undefined) for (const each of folded(done.splice(start))) done.push(each);
  }
  return done;
}
