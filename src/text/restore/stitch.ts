import { type Document, type Outcome, spelling } from "../document.ts";
import { needsNoSpaces } from "../letters.ts";
import { type MarkedText, pastTags, writtenIn } from "../marked.ts";
import type { Piece } from "../translation.ts";

/** The sentences' outcomes and all that lies between them, as pieces that together make the whole translation. */
export function stitch(document: Document, outcomes: readonly Outcome[]): Piece[] {
  const { marked } = document;
  const pieces: Piece[] = [];
  let [taken, line] = [0, 1];

  /** Takes the text up to `end`, as it stands unless there are candidates for it. */
  function take(end: number, { candidates, faults = [], attention }: Partial<Outcome> = {}): void {
    const span = { start: taken, end };
    const warnings = faults.map((fault) => ({ ...fault, line }));
    for (let at = taken; at < end; at++) {
      const mark = marked.marks.get(at);
      if (mark?.untranslated)
        warnings.push({ kind: "untranslated", message: `${mark.untranslated}, so it was copied.`, line });
      line += mark ? mark.written.split("\n").length - 1 : Number(marked.text[at] === "\n");
    }
    pieces.push({
      source: candidates && writtenIn(marked, span),
      candidates: candidates ?? [{ text: writtenIn(marked, span, spelling(document)), score: 0 }],
      warnings,
      attention,
    });
    taken = end;
  }

  let previous: Outcome | undefined;
  for (const outcome of outcomes) {
    if (outcome.start > taken) take(outcome.start);
    if (outcome.candidates && previous && wouldRunTogether(marked, previous, outcome)) {
      pieces.push({ candidates: [{ text: " ", score: 0 }], warnings: [] });
    }
    take(outcome.end, outcome);
    if (outcome.candidates) previous = outcome;
  }
  if (taken < marked.text.length) take(marked.text.length);
  return pieces;
}

/** Chinese sentences have no space between them, and their English translations need one. */
function wouldRunTogether(marked: MarkedText, left: Outcome, right: Outcome): boolean {
  const touch = pastTags(marked, left.end, 1) >= right.start;
  return touch && !needsNoSpaces(left.candidates?.[0].text.slice(-20));
}
