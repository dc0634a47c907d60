import type { Pair } from "../corpus/pair.ts";
import { searchAll } from "../decode/scheduler.ts";
import { Searcher } from "../decode/searcher.ts";
import { addedTokens, type Frame } from "../languages/frame.ts";
import type { Languages } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import { bleu } from "../metrics/bleu.ts";
import { tokenizerFor } from "../metrics/tokenizers.ts";
import type { Example } from "../model/loss.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import { encodePair } from "./data/encode-pair.ts";
import type { Learner } from "./step/learner.ts";

interface PlainScores {
  /** The mean of -log p(token), with no smoothing: the logarithm of the perplexity. */
  readonly loss: number;
  /** With greedy search, which takes a quarter of the time of a beam and scores a little lower. */
  readonly bleu: number;
}

export interface ValidationScores extends PlainScores {
  /** Of a run in several, by their pairs, such as "en-de". The run's own scores are the means of these. */
  readonly directions?: Readonly<Record<string, PlainScores>>;
}

export function describeScores({ loss, bleu, directions = {} }: ValidationScores): string {
  const each = Object.entries(directions).map(([pair, scores]) => `${pair} ${scores.bleu.toFixed(1)}`);
  return `validation loss ${loss.toFixed(3)}, greedy BLEU ${bleu.toFixed(1)}${each.length > 0 ? ` (${each.join(", ")})` : ""}`;
}

/** That of one direction. */
export interface ValidationText {
  readonly languages?: Languages;
  readonly frame: Frame;
  readonly pairs: readonly Pair[];
}

interface EncodedText extends Omit<ValidationText, "pairs"> {
  readonly examples: readonly Example[];
  readonly references: readonly string[];
}

/** Scores the learner's present weights. */
export class Validator {
  private readonly texts: readonly EncodedText[];
  private readonly hasSeveralDirections: boolean;

  /** Pairs that are too long for the model are left out. */
  constructor(
    private readonly learner: Learner,
    private readonly subwords: SubwordPair,
    texts: readonly ValidationText[],
  ) {
    const encoded = texts.map(({ pairs, ...text }) => {
      const fitting = pairs
        .map((pair) => ({ example: encodePair(pair, subwords, text.frame), reference: pair[1] }))
        .filter(
          ({ example }) => Math.max(example.source.length, example.target.length) <= learner.model.config.maxPositions,
        );
      return {
        ...text,
        examples: fitting.map(({ example }) => example),
        references: fitting.map(({ reference }) => reference),
      };
    });
    this.texts = encoded.filter(({ examples }) => examples.length > 0);
    this.hasSeveralDirections = texts.length > 1;
  }

  get size(): number {
    return this.texts.reduce((sum, { examples }) => sum + examples.length, 0);
  }

  async score(signal?: AbortSignal): Promise<ValidationScores> {
    const scored: [string, PlainScores][] = [];
    for (const text of this.texts)
      scored.push([text.languages ? pairFlag(text.languages) : "", await this.scoreOf(text, signal)]);
    if (!this.hasSeveralDirections) return scored[0][1];
    const mean = (key: keyof PlainScores): number =>
      scored.reduce((sum, [, each]) => sum + each[key], 0) / scored.length;
    return { loss: mean("loss"), bleu: mean("bleu"), directions: Object.fromEntries(scored) };
  }

  private async scoreOf(
    { languages, frame, examples, references }: EncodedText,
    signal?: AbortSignal,
  ): Promise<PlainScores> {
    const { learner, subwords } = this;
    const loss = await learner.crossEntropy(examples, signal);
    const searcher = new Searcher(learner.model, subwords.target);
    const sources = examples.map(({ source }) => source);
    const search = { ...PAPER_SEARCH, beam: 1, nBest: 1, forced: frame.forced, addedTokens: addedTokens(frame) };
    const found = await searchAll(searcher, sources, search, signal);
    const hypotheses = found.map(([best]) => subwords.target.decode(best?.tokens ?? []));
    return { loss, bleu: bleu(hypotheses, references, { tokenize: tokenizerFor(languages?.target) }).score };
  }
}
