/** Translates a sentence whose shape the model cannot keep. */

import type { Document, Outcome } from "../document.ts";
import {
  type Find,
  type Found,
  type Mark,
  type MarkedText,
  type Span,
  spanOf,
  type Wording,
  withMarks,
} from "../marked.ts";
import { joined } from "../restore/stitch.ts";
import { confidenceOfAll } from "../translation.ts";
import { trimmed } from "./sentences.ts";
import type { Construct } from "./structure.ts";

type Translate = (document: Document, span: Span) => Promise<Outcome>;

export async function translateParted(
  document: Document,
  sentence: Span,
  construct: Construct,
  translate: Translate,
): Promise<Outcome> {
  const { marked } = document;
  const { remedy, span, parts } = construct;
  const each = (spans: readonly Span[]): Promise<Outcome[]> =>
    Promise.all(spans.map((part) => translate(document, part)));
  if (remedy === "cut" || !canMove(marked, span)) {
    const [before, after] = [
      { start: sentence.start, end: span.start },
      { start: span.end, end: sentence.end },
    ].map((rest) => trimmed(marked, rest) ?? []);
    return joined(document, sentence, await each([before, parts, after].flat()));
  }

  // The rest of the sentence is translated round one mark, which holds the finished translation of the construct.
  const inner = joined(document, span, await each(parts));
  const [{ text, ...own }] = inner.candidates;
  const spaces = /^ ?/.exec(text)?.[0].length ?? 0;
  const mark: Find = {
    ...{ start: span.start - sentence.start + spaces, end: span.end - sentence.start - Number(text.endsWith(" ")) },
    ...{ kind: remedy === "aside" ? "symbol" : "name", replacement: text.trim() },
    plain: remedy === "speech" ? speech(marked.text[span.end - 1], text, document.languages.source) : undefined,
  };
  const rest = withMarks(excerpt(marked, sentence), [mark]);
  const outer = await translate({ ...document, marked: rest }, { start: 0, end: rest.text.length });
  return {
    ...{ start: sentence.start, end: sentence.end, attention: [...outer.attention, ...inner.attention] },
    candidates: outer.candidates.map((candidate) => ({
      ...{ text: candidate.text, score: candidate.score + own.score, faults: [...candidate.faults, ...own.faults] },
      confidence: confidenceOfAll([candidate, own]),
    })),
  };
}

/** What a model has often seen in quotation marks, in each tone. Any name will do in other languages. */
const ENGLISH_SPEECH: Readonly<Record<string, string>> = { "?": "Why?", "!": "No!" };
const SPOKEN = /(?<=^["“„«»「] ?)[^"“”„«»」]+?(?=,? ?["“”«»」]\P{L}*\p{L})/u;

function speech(last: string, translation: string, language: string | undefined): Wording {
  const source = language === "en" ? (ENGLISH_SPEECH[last] ?? "Yes") : `Tom${/[?!]/.test(last) ? last : ""}`;
  function find(output: string): Found[] {
    const match = SPOKEN.exec(output);
    return match ? [{ ...spanOf(match), text: translation }] : [];
  }
  return { source, targets: [source], find };
}

function marksIn({ marks }: MarkedText, { start, end }: Span): [number, Mark][] {
  const found: [number, Mark][] = [];
  for (let at = start; at < end; at++) {
    const mark = marks.get(at);
    if (mark) found.push([at - start, mark]);
  }
  return found;
}

const excerpt = (marked: MarkedText, span: Span): MarkedText => ({
  text: marked.text.slice(span.start, span.end),
  marks: new Map(marksIn(marked, span)),
});

/** Not if it holds a tag, or a mark that must keep its order or its nesting. */
function canMove(marked: MarkedText, span: Span): boolean {
  const marks = marksIn(marked, span).map(([, mark]) => mark);
  return marks.every(({ keeps, element }) => !keeps && element === undefined);
}
