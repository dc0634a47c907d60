import * as z from "zod/mini";
import { DragomanError } from "../base/errors.ts";
import { oneOf, trueOrFalse, wholeNumber } from "../base/validate.ts";
import { counted, formatNumber } from "../base/wording.ts";
import type { Languages } from "../languages/language.ts";
import type { Steering } from "../languages/steering.ts";
import type { ModelConfig } from "../model/config.ts";
import type { WeightSource } from "../model/load.ts";
import type { SearchStyle } from "../search/beam.ts";
import type { Shortlist } from "../shortlist/shortlist.ts";
import type { SubwordFiles } from "../subwords/files.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import type { FileStamp } from "./folder.ts";

export const CONFIG_FILE = "config.json";
export const WEIGHTS_FILE = "model.safetensors";
export const SHORTLIST_FILE = "shortlist.bin";

export const searchSchema = z.strictObject({
  beam: wholeNumber(1, 100),
  alpha: z.number({ error: "must be a number from 0 to 10" }).check(z.gte(0), z.lte(10)),
  lengthPenalty: oneOf("paper", "power"),
  earlyStopping: z.optional(trueOrFalse),
});

/** A model as it was found, in whichever format. Its files agree with one another; its weights are not yet read. */
export interface StoredModel extends WeightSource {
  /** What messages call it. */
  readonly name: string;
  readonly config: ModelConfig;
  /** Its one direction, or its default one. */
  readonly languages?: Languages;
  /** Absent in a model of one direction, and in one whose subwords have OPUS-MT's tags. */
  readonly steering?: Steering;
  readonly subwordFiles: SubwordFiles;
  readonly subwords: SubwordPair;
  /** The search that its makers chose. */
  readonly search: SearchStyle;
  readonly shortlist?: Shortlist;
  /** The files of floats from which its int8 weights have to be made. */
  readonly quantizedFrom?: readonly FileStamp[];
}

export interface OpenOptions {
  /** The languages that the model is wanted for. They decide which one `auto` is, and which is the default. */
  readonly source?: string;
  readonly target?: string;
  /** A shortlist's file, in place of the model's own. With `false`, every sentence has the whole vocabulary. */
  readonly shortlist?: string | false;
  readonly signal?: AbortSignal;
  /** Receives lines meant for a person. */
  readonly onNotice?: (message: string) => void;
}

/** The same model, which gives no more weights once the signal has fired. */
export const stoppable = (model: StoredModel, signal?: AbortSignal): StoredModel => ({
  ...model,
  readWeights: (take, wanted) =>
    model.readWeights((slot, numbers) => {
      signal?.throwIfAborted();
      take(slot, numbers);
    }, wanted),
});

/** An id beyond the embedding matrix, or a row that has no id, would fail in the middle of a translation. */
export function checkVocabulary(
  name: string,
  config: ModelConfig,
  subwords: SubwordPair,
  remedy: string,
  configFile = CONFIG_FILE,
): void {
  const { vocabSize, sourceVocabSize = vocabSize, startToken = 0 } = config;
  const rows = { target: vocabSize, source: sourceVocabSize };
  for (const side of ["target", "source"] as const) {
    if (subwords[side].size === rows[side]) continue;
    const found = `${counted(subwords[side].size, "subword")} for the ${side}`;
    throw new DragomanError(`${name} has ${found}, but its ${configFile} says ${formatNumber(rows[side])}. ${remedy}`);
  }
  if (startToken >= vocabSize) {
    throw new DragomanError(`${name} starts its decoder with the token ${startToken}, which it lacks. ${remedy}`);
  }
}

/** What messages call the model that comes with the package. */
export const BUNDLED_NAME = "the bundled model";
