import type { SentenceSearch } from "../decode/searcher.ts";
import type { ModelLanguages } from "../languages/model-languages.ts";
import type { AttentionMaps } from "../model/attention-maps.ts";
import type { Hypothesis } from "../search/beam.ts";
import type { SubwordPair } from "../subwords/subwords.ts";

/** All that the handling of text knows of a model. Searches that are waiting at the same time share batches. */
export interface SentenceModel {
  /** What messages call it. */
  readonly name: string;
  readonly languages: ModelLanguages;
  readonly subwords: SubwordPair;
  /** The most tokens in a sentence, with its end token. */
  readonly maxPositions: number;
  /** Lists of ids hold their end token here. Gives the hypotheses, best first, and at least one. */
  search(source: readonly number[], search: SentenceSearch): Promise<Hypothesis[]>;
  /** With `only`, the other maps may be left empty. */
  attention(source: readonly number[], target: readonly number[], only?: "cross"): Promise<AttentionMaps>;
}
