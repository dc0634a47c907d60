import * as z from "zod/mini";
import { DragomanError } from "../base/errors.ts";
import { corporaOf, corpusOptionsSchema, languagesOf, type Pair, parseLanguages } from "../corpus/corpus.ts";
import { CorpusPreparer } from "../train/data/preparer.ts";
import { findRun } from "../train/run/record.ts";
import type { TrainOptions } from "../train/train.ts";

/** The pairs that a run with these options held out for validation. The choice depends on the corpus alone. */
export async function heldOutPairs(run: string, options: TrainOptions): Promise<readonly Pair[]> {
  const { corpus, pair, signal } = options;
  const corpora = corporaOf(corpus);
  const given = z.object(corpusOptionsSchema.shape).parse(options);
  const languages = pair === undefined ? await languagesOf(corpora[0], given) : parseLanguages(pair);
  const corpusOptions = { ...given, languages };
  const notify = (): void => {}; // the run has said it all
  const preparer = new CorpusPreparer(run, { threads: 1, signal }, notify);
  const { validation, fingerprints } = await preparer
    .read({ corpora, corpusOptions, validation: true, signal, notify }, { copy: false })
    .finally(() => preparer.dispose());
  // Fine-tuning may read the corpus another way, and then these would be pairs that the model has trained on.
  const isRunsOwn = fingerprints.validation.sha256 === (await findRun(run))?.text.validation.sha256;
  if (validation.length > 0 && isRunsOwn) return validation;
  throw new DragomanError("Rows are compared on validation text, and none could be held out. Give some with --valid.");
}
