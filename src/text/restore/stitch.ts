/** Puts translated spans and all that lies between them together. */
import { withFault } from "../check/confidence.ts";
import { type Document, type Outcome, spelling } from "../document.ts";
import { endsLine, lineBreaksIn, needsNoSpaces } from "../letters.ts";
import { type MarkedText, pastTags, type Span, writtenIn } from "../marked.ts";
import { type Candidate, combined, type Fault, type Piece, type Warning } from "../translation.ts";
import { itemOf } from "../warnings.ts";

const certain = (text: string): Candidate => ({ text, score: 0, confidence: 1, faults: [] });

/** A span as it stands. */
export const copyOf = (document: Document, { start, end }: Span): Outcome => ({
  ...{ start, end, attention: [] },
  candidates: [certain(writtenIn(document.marked, { start, end }, spelling(document)))],
});

/** The outcomes, and copies of the rest of the span. */
function covering(document: Document, span: Span, outcomes: readonly Outcome[]): Outcome[] {
  const all: Outcome[] = [];
  let taken = span.start;
  for (const [i, outcome] of outcomes.entries()) {
    const { start } = outcome;
    if (start > taken) all.push(copyOf(document, { start: taken, end: start }));
    if (i > 0 && wouldRunTogether(document.marked, outcomes[i - 1], outcome)) {
      all.push({ start, end: start, candidates: [certain(" ")], attention: [] });
    }
    all.push(outcome);
    taken = outcome.end;
  }
  return taken < span.end ? [...all, copyOf(document, { start: taken, end: span.end })] : all;
}

/** One outcome for a sentence that was translated in parts. */
export function joined(document: Document, span: Span, parts: readonly Outcome[]): Outcome {
  const candidates = combined(covering(document, span, parts), document.steered.search.nBest - 1);
  return { start: span.start, end: span.end, candidates, attention: parts.flatMap(({ attention }) => attention) };
}

export const warned = (outcome: Outcome, fault: Fault): Outcome => ({
  ...outcome,
  candidates: outcome.candidates.map((candidate) => withFault(candidate, fault)),
});

/** The pieces of a whole translation, whose warnings have their lines. */
export function stitch(document: Document, sentences: readonly Outcome[]): Piece<Warning>[] {
  const { marked } = document;
  const isSentence = new Set(sentences);
  let line = 1;
  return covering(document, { start: 0, end: marked.text.length }, sentences).map((outcome) => {
    const first = line;
    const copies: Warning[] = [];
    for (let at = outcome.start; at < outcome.end; at++) {
      const mark = marked.marks.get(at);
      if (mark?.untranslated) {
        const item = itemOf(mark.written);
        copies.push({ kind: "untranslated", message: `${mark.untranslated}, so "${item}" was copied.`, item, line });
      }
      line += mark ? lineBreaksIn(mark.written) : Number(endsLine(marked.text, at));
    }
    const candidates = outcome.candidates.map((candidate) => ({
      ...candidate,
      confidence: copies.slice(0, 1).reduce(withFault, candidate).confidence,
      faults: [...candidate.faults.map((fault) => ({ ...fault, line: first })), ...copies],
    }));
    const source = isSentence.has(outcome) ? writtenIn(marked, outcome) : undefined;
    return { source, candidates, attention: outcome.attention };
  });
}

/** Chinese sentences have no space between them, and their English translations need one. */
function wouldRunTogether(marked: MarkedText, left: Outcome, right: Outcome): boolean {
  const touch = pastTags(marked, left.end, 1) >= right.start;
  return touch && !needsNoSpaces(left.candidates[0].text.slice(-20));
}
