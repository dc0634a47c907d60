/** Translates the sentences of a marked text, in parts where need be, and copies all that lies between them. */
import { escapeText } from "entities/escape";
import { giveWay } from "../pacing.ts";
import { halves, halvesAtMark } from "../text/halves.ts";
import { needsNoSpaces } from "../text/letters.ts";
import { type Mark, type MarkedText, pastTags, type Span, writtenIn } from "../text/marked.ts";
import { partsOf } from "../text/parts.ts";
import { render } from "../text/render.ts";
import type { Channel } from "./channel.ts";
import { FAULTS, type Fault } from "./faults.ts";
import { type Refusal, Sentence } from "./sentence.ts";
import type { Piece } from "./translation.ts";

/** No subword has more UTF-16 units, so a longer sentence need not be encoded to know that it has too many. */
const MOST_CHARACTERS = 128 * 32;

/** How much longer than the whole the translations of its halves must be, to show that the whole had left words out. */
const LEAST_GAIN = 1.3;

export interface Document {
  readonly marked: MarkedText;
  readonly isHtml: boolean;
  readonly languages: { readonly source?: string; readonly target?: string };
  readonly channel: Channel;
}

/** A span without candidates is copied. */
type Outcome = Span & Partial<Omit<Piece, "warnings">> & { readonly faults: readonly Fault[] };

const escaped = ({ isHtml }: Document, text: string): string => (isHtml ? escapeText(text) : text);

const spelling =
  (document: Document) =>
  ({ written, replacement }: Mark): string =>
    replacement === undefined ? written : escaped(document, replacement);

/** Output that never came to an end is babble, and does not count. */
const lengthOf = (outcomes: readonly Outcome[]): number =>
  outcomes
    .filter(({ faults }) => !faults.some(({ kind }) => kind === "cut"))
    .reduce((sum, { candidates }) => sum + (candidates?.[0].text.length ?? 0), 0);

async function inHalves(document: Document, span: Span, reason: Refusal | "shortened"): Promise<Outcome[]> {
  const parts = (reason === "marks" ? halvesAtMark : halves)(document.marked, span);
  if (parts.some(({ start, end }) => end - start === span.end - span.start))
    return [{ ...span, faults: [FAULTS.noWords] }];
  const outcomes = await Promise.all(parts.map((part) => translateSpan(document, part)));
  const notice: Outcome = { start: span.start, end: span.start, faults: [FAULTS[reason]] };
  return [notice, ...outcomes.flat()];
}

async function translateSpan(document: Document, span: Span): Promise<Outcome[]> {
  const { marked, channel, languages } = document;
  if (span.end - span.start > MOST_CHARACTERS) return inHalves(document, span, "long");
  const result = await new Sentence(partsOf(marked, span, spelling(document)), channel, languages.source).translate();
  if (typeof result === "string") return inHalves(document, span, result);
  if (result === undefined) return [{ ...span, faults: [FAULTS.noWords] }];

  const neighbour = (at: number): string => writtenIn(marked, { start: at, end: at + 1 }, spelling(document));
  const surroundings = {
    before: span.start > 0 ? neighbour(pastTags(marked, span.start - 1, -1)) : "",
    after: neighbour(pastTags(marked, span.end, 1)),
    write: (words: string) => escaped(document, result.inCapitals ? words.toLocaleUpperCase(languages.target) : words),
  };
  const candidates = result.candidates.map(({ parts, score }) => ({ text: render(parts, surroundings), score }));
  const whole = [{ ...span, candidates, faults: result.faults, attention: result.attention }];
  if (!result.seemsShort) return whole;
  // Some translations are short by right. Then the halves say no more than the whole.
  const parts = await inHalves(document, span, "shortened");
  return lengthOf(parts) > LEAST_GAIN * lengthOf(whole) ? parts : whole;
}

async function translateAll(document: Document, sentences: readonly Span[]): Promise<Outcome[]> {
  const started: Promise<Outcome[]>[] = [];
  for (const [i, sentence] of sentences.entries()) {
    if (i % 64 === 63) await giveWay(); // a book must not keep other calls waiting
    started.push(translateSpan(document, sentence));
    started[i].catch(() => {}); // it may fail before all are awaited
  }
  return (await Promise.all(started)).flat();
}

/** Pieces that together make the whole translation. */
export async function translateDocument(document: Document, sentences: readonly Span[]): Promise<Piece[]> {
  const { marked } = document;
  const outcomes = await translateAll(document, sentences);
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
