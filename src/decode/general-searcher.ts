import { Random } from "../base/random.ts";
import { Ensemble } from "../model/ensemble.ts";
import type { Transformer } from "../model/transformer.ts";
import { mostLogitRows } from "../ops/mean-logits.ts";
import type { Search, SearchOptions } from "../search/beam.ts";
import { Sampler } from "../search/sampler.ts";
import type { Subwords } from "../subwords/subwords.ts";
import { Searcher, type Shortlist, type Wanted } from "./searcher.ts";

/** A searcher that also samples, and takes an ensemble. It is apart so that a plain search loads none of that. */
export class GeneralSearcher extends Searcher {
  /** Sampling with a `topK` of 0 needs `allTokens`, which is slower. */
  constructor(
    models: readonly Transformer[],
    subwords: Pick<Subwords, "endToken" | "bannedTokens">,
    shortlist?: Shortlist,
    { allTokens } = { allTokens: false },
  ) {
    const [first] = models;
    const storesLogits = allTokens || models.length > 1;
    super(first, subwords, shortlist, storesLogits ? new Ensemble(models, subwords.bannedTokens) : undefined);
    this.maxPositions = Math.min(...models.map(({ config }) => config.maxPositions));
    if (storesLogits) this.rows = Math.min(this.rows, mostLogitRows(first.backend, first.config.vocabSize));
  }

  protected override begin(wanted: Wanted, limit: number, options: SearchOptions): Search {
    const { sampling } = wanted.search;
    if (!sampling) return super.begin(wanted, limit, options);
    return new Sampler(this.model.startToken, limit, options, sampling, (sample) => {
      const random = new Random(sampling.seed, sample, ...Array.from(wanted.source));
      return () => random.next();
    });
  }
}
