import type { Languages } from "../corpus/languages.ts";
import type { ModelConfig } from "../model/config.ts";
import type { WeightSource } from "../model/load.ts";
import type { SearchStyle } from "../search/beam.ts";
import type { SubwordFiles } from "../subwords/files.ts";
import type { SubwordPair } from "../subwords/subwords.ts";

/** A model as it was found, in whichever format. Its files agree with one another; its weights are not yet read. */
export interface StoredModel extends WeightSource {
  /** What messages call it. */
  readonly name: string;
  readonly config: ModelConfig;
  readonly languages?: Languages;
  readonly subwordFiles: SubwordFiles;
  readonly subwords: SubwordPair;
  /** The search that its makers chose. */
  readonly search: SearchStyle;
}
