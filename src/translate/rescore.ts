import * as z from "zod/mini";
import { checkTranslator } from "../base/arguments.ts";
import { DragomanError } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { formatNumber } from "../base/wording.ts";
import { type Corpus, corpusName, openCorpus, type Pair } from "../corpus/corpus.ts";
import { languageOptions } from "../languages/options.ts";
import { type PairScore, TextRefused } from "../worker/messages.ts";
import { corpusCallShape, type DirectionOptions, directionFor } from "./corpus-direction.ts";
import type { Translator } from "./translator.ts";

export interface RescoreOptions extends DirectionOptions {
  readonly signal?: AbortSignal;
  /** Counts pairs. The corpus is read once, so their total is not known. */
  readonly onProgress?: (progress: { readonly done: number }) => void;
}

export interface ScoredPair extends PairScore {
  readonly source: string;
  readonly target: string;
}

/** Enough to fill a GPU's pass, and few enough that a CPU's results keep coming. */
const PAIRS_IN_A_PART = 256;

const optionsSchema = z.strictObject({ ...corpusCallShape, ...languageOptions });

/** How likely the model finds each pair's target. Every pair comes, in order, while the corpus is being read. */
export function rescore(
  translator: Translator,
  corpus: Corpus,
  options: RescoreOptions = {},
): AsyncGenerator<ScoredPair> {
  checkTranslator(translator, "scorePairs", "rescore()");
  validated(optionsSchema, options, "Rescoring options");
  return scoredPairs(translator, corpus, options);
}

async function* scoredPairs(
  translator: Translator,
  corpus: Corpus,
  options: RescoreOptions,
): AsyncGenerator<ScoredPair> {
  const { signal, onProgress } = options;
  signal?.throwIfAborted();
  const { reading, told } = await directionFor(translator, corpus, options);
  let done = 0;
  const scoresOf = (part: readonly Pair[]): Promise<PairScore[]> =>
    translator.scorePairs(part, told, signal).catch((error: unknown) => {
      if (!(error instanceof TextRefused)) throw error;
      throw new DragomanError(`${corpusName(corpus)}: pair ${formatNumber(done + error.index + 1)} ${error.fault}`);
    });
  for await (const { pairs } of (await openCorpus(corpus, { ...reading, keepsEmptyRows: true })).batches) {
    for (let first = 0; first < pairs.length; first += PAIRS_IN_A_PART) {
      const part = pairs.slice(first, first + PAIRS_IN_A_PART);
      const scores = await scoresOf(part);
      done += part.length;
      onProgress?.({ done });
      yield* part.map(([source, target], i) => ({ ...scores[i], source, target }));
    }
  }
}
