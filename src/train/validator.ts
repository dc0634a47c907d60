import type { Pair } from "../corpus/pair.ts";
import { searchAll } from "../decode/scheduler.ts";
import { Searcher } from "../decode/searcher.ts";
import { addedTokens, type Frame } from "../languages/frame.ts";
import { bleu } from "../metrics/bleu.ts";
import type { Tokenizer } from "../metrics/tokenizers.ts";
import type { Example } from "../model/loss.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import { encodePair } from "./data/encode-pair.ts";
import type { Learner } from "./step/learner.ts";

export interface ValidationScores {
  /** The mean of -log p(token), with no smoothing: the logarithm of the perplexity. */
  readonly loss: number;
  /** With greedy search, which takes a quarter of the time of a beam and scores a little lower. */
  readonly bleu: number;
}

export const describeScores = ({ loss, bleu }: ValidationScores): string =>
  `validation loss ${loss.toFixed(3)}, greedy BLEU ${bleu.toFixed(1)}`;

/** Scores the learner's present weights. */
export class Validator {
  private readonly examples: Example[] = [];
  private readonly references: string[] = [];

  /** Pairs that are too long for the model are left out. */
  constructor(
    private readonly learner: Learner,
    private readonly subwords: SubwordPair,
    private readonly frame: Frame,
    pairs: readonly Pair[],
    private readonly tokenize: Tokenizer,
  ) {
    for (const pair of pairs) {
      const example = encodePair(pair, subwords, frame);
      if (Math.max(example.source.length, example.target.length) > learner.model.config.maxPositions) continue;
      this.examples.push(example);
      this.references.push(pair[1]);
    }
  }

  get size(): number {
    return this.examples.length;
  }

  async score(signal?: AbortSignal): Promise<ValidationScores> {
    const { learner, subwords, frame, examples, references, tokenize } = this;
    const loss = await learner.crossEntropy(examples, signal);
    const searcher = new Searcher(learner.model, subwords.target);
    const sources = examples.map(({ source }) => source);
    const search = { ...PAPER_SEARCH, beam: 1, nBest: 1, forced: frame.forced, addedTokens: addedTokens(frame) };
    const found = await searchAll(searcher, sources, search, signal);
    const hypotheses = found.map(([best]) => subwords.target.decode(best?.tokens ?? []));
    return { loss, bleu: bleu(hypotheses, references, { tokenize }).score };
  }
}
