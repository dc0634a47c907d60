import type { AttentionMaps } from "../model/attention-maps.ts";
import type { TextOptions } from "./options.ts";
import type { RichText } from "./rich.ts";

export interface Alternative {
  readonly text: string;
  /** The log-probability over the length penalty, summed over the text's sentences: 0 at best. */
  readonly score: number;
  /** From 0 to 1: how likely the translation is to be sound. Below 0.5 it is doubtful. */
  readonly confidence: number;
  readonly warnings: readonly Warning[];
}

export interface Warning {
  /**
   * - `cut`: the output reached its length limit.
   * - `digits`: the output has a number that the input lacks.
   * - `doubtful`: no check failed, but the model was unsure of its words.
   * - `loop`: the model repeated itself.
   * - `memory`: the translation is that of a similar text in a translation memory.
   * - `missing`: the output seems to lack a name, or a part of the sentence.
   * - `placed`: the model lost a placeholder, term or number, which was put back where it seemed to belong.
   * - `split`: a sentence was translated in parts.
   * - `unknown`: the model wrote its unknown token, and the letter for it is a guess or is missing.
   * - `untranslated`: some text was copied as it stands.
   */
  readonly kind:
    | "cut"
    | "digits"
    | "doubtful"
    | "loop"
    | "memory"
    | "missing"
    | "placed"
    | "split"
    | "unknown"
    | "untranslated";
  /** The line of the text on which the sentence starts, from 1. */
  readonly line: number;
  readonly message: string;
  /** What it is about, as that stands in the text or in its translation: a number, a name, or a sentence's start. */
  readonly item?: string;
}

/** A warning before its line is known. */
export type Fault = Omit<Warning, "line">;

/** One sentence as the model read and wrote it. Both lists of subwords close with the end token, if there was one. */
export interface SentenceAttention extends AttentionMaps {
  readonly source: readonly string[];
  readonly target: readonly string[];
}

export interface TranslatedSentence extends Alternative {
  /** The sentence as it stands in the input. */
  readonly source: string;
  /** Where its `text` starts in that of the whole translation. */
  readonly start: number;
  /** Other translations of this sentence alone, best first. */
  readonly alternatives: readonly Alternative[];
}

export interface Translation extends Alternative {
  /** Other translations, best first. Each differs from `text` and from the others. */
  readonly alternatives: readonly Alternative[];
  /** In order. What lies between them was copied. */
  readonly sentences: readonly TranslatedSentence[];
  /** With `attention: true`: one for each sentence that went through the model, in order. */
  readonly attention?: readonly SentenceAttention[];
}

/** The translation of a rich text also has `parts`, of which its `text` is the written form. */
export interface RichTranslation extends Translation {
  readonly parts?: RichText;
  readonly alternatives: readonly (Alternative & { readonly parts?: RichText })[];
}

/** One way to translate a stretch of text. */
export interface Candidate<Flaw extends Fault = Fault> extends Omit<Alternative, "warnings"> {
  readonly faults: readonly Flaw[];
}

/** A sentence with its translations, best first, or what stands between two sentences, which has no `source`. */
export interface Piece<Flaw extends Fault = Fault> {
  readonly source?: string;
  readonly candidates: readonly Candidate<Flaw>[];
  readonly attention?: readonly SentenceAttention[];
}

/** A text is as sound as its worst sentence. */
export const confidenceOfAll = (parts: readonly { readonly confidence: number }[]): number =>
  parts.reduce((least, { confidence }) => Math.min(least, confidence), 1);

type Measures = Pick<Alternative, "score" | "confidence">;

export const measuresOfAll = (parts: readonly Measures[]): Measures => ({
  score: parts.reduce((sum, { score }) => sum + score, 0),
  confidence: confidenceOfAll(parts),
});

function inARow<Flaw extends Fault>(candidates: readonly Candidate<Flaw>[]): Candidate<Flaw> {
  // A line gets each message once, however many parts it has.
  const faults = new Map(candidates.flatMap(({ faults }) => faults.map((fault) => [JSON.stringify(fault), fault])));
  return {
    text: candidates.map(({ text }) => text).join(""),
    ...measuresOfAll(candidates),
    faults: [...faults.values()],
  };
}

const distinct = <Each extends Candidate>(candidates: readonly Each[]): Each[] =>
  candidates.filter(({ text }, rank) => candidates.findIndex((other) => other.text === text) === rank);

/** Each piece has its choices, best first. Gives the best of all, and then at most `others` that each change one piece. */
export function picksAmong<Choice extends { readonly score: number }>(
  pieces: readonly (readonly Choice[])[],
  others: number,
): Choice[][] {
  const best = pieces.map(([first]) => first);
  const changes = pieces
    .flatMap(([first, ...rest], piece) => rest.map((other) => ({ piece, other, loss: first.score - other.score })))
    .sort((a, b) => a.loss - b.loss)
    .slice(0, others);
  return [best, ...changes.map(({ piece, other }) => best.with(piece, other))];
}

export function combined<Flaw extends Fault>(pieces: readonly Piece<Flaw>[], alternatives: number): Candidate<Flaw>[] {
  const choices = pieces.map(({ candidates }) => distinct(candidates));
  return picksAmong(choices, alternatives).map(inARow);
}

const published = ({ text, score, confidence, faults }: Candidate<Warning>): Alternative => ({
  ...{ text, score, confidence, warnings: faults },
});

export function assemble(pieces: readonly Piece<Warning>[], { alternatives = 0, attention }: TextOptions): Translation {
  const sentences: TranslatedSentence[] = [];
  let start = 0;
  for (const { source, candidates } of pieces) {
    const [best, ...others] = distinct(candidates).map(published);
    if (source !== undefined) sentences.push({ source, start, ...best, alternatives: others });
    start += best.text.length;
  }
  const [best, ...others] = combined(pieces, alternatives).map(published);
  return {
    ...{ ...best, alternatives: others, sentences },
    ...(attention && { attention: pieces.flatMap((piece) => piece.attention ?? []) }),
  };
}
