import { resolve } from "node:path";
import { DragomanError } from "../errors.ts";
import { withoutControls } from "../text/controls.ts";
import { counted } from "../wording.ts";
import {
  type Corpus,
  type CorpusOptions,
  corpusName,
  type Languages,
  languagesOf,
  type Pair,
  readPairs,
} from "./corpus.ts";
import { locateCorpus } from "./locate.ts";
import type { CleaningOptions } from "./options.ts";
import { explain, newJudge, REASONS, type Reason, VALIDATION_CLEANING } from "./rules.ts";

export { type CleaningOptions, VALIDATION_CLEANING };

export interface CleaningCounts {
  read: number;
  kept: number;
  dropped: Record<Reason, number>;
}

const noCounts = (): CleaningCounts => ({
  read: 0,
  kept: 0,
  dropped: { empty: 0, tooLong: 0, lopsided: 0, duplicate: 0 },
});

/** The pairs of some corpora that a model can learn from. Each pass streams them from disk again. */
export class CleanCorpus {
  readonly #corpora: readonly Corpus[];
  readonly #options: CorpusOptions & CleaningOptions;
  readonly #signal?: AbortSignal;
  #counts = noCounts();

  constructor(corpora: readonly Corpus[], options: CorpusOptions & CleaningOptions, signal?: AbortSignal) {
    if (corpora.length === 0) throw new DragomanError("No corpus was given. Name at least one.");
    this.#corpora = corpora;
    this.#options = options;
    this.#signal = signal;
  }

  /** Of the last complete pass. */
  get counts(): Readonly<CleaningCounts> {
    return this.#counts;
  }

  /** One pass, in the order of the files. No batch is empty. */
  async *batches(): AsyncGenerator<Pair[]> {
    const counts = noCounts();
    const judge = newJudge(this.#options);
    let { languages } = this.#options;
    const read = new Set<string>();
    for (const corpus of this.#corpora) {
      // The first header sets the direction, so that a later file with its columns swapped is turned round.
      languages ??= await languagesOf(corpus);
      // `train.en train.de`, as a shell makes of `train.*`, names one corpus twice.
      const files = typeof corpus === "string" ? await locateCorpus(corpus, languages) : undefined;
      if (files?.format === "parallel") {
        if (read.has(resolve(files.source))) continue;
        read.add(resolve(files.source));
      }
      const usableBefore = counts.kept + counts.dropped.duplicate;
      for await (const batch of readPairs(corpus, languages)) {
        this.#signal?.throwIfAborted();
        const kept: Pair[] = [];
        for (const [source, target] of batch) {
          const pair: Pair = [withoutControls(source), withoutControls(target)];
          const reason = judge(pair);
          if (reason) counts.dropped[reason]++;
          else kept.push(pair);
        }
        counts.read += batch.length;
        counts.kept += kept.length;
        if (kept.length > 0) yield kept;
      }
      if (counts.kept + counts.dropped.duplicate === usableBefore) {
        throw new DragomanError(
          `${corpusName(corpus)} has no usable pair. Check that it holds both the sentences and their translations.`,
        );
      }
    }
    this.#counts = counts;
  }

  /** The counts, as lines for a person. */
  describe(): string[] {
    const { read, dropped } = this.#counts;
    const drops = REASONS.filter((reason) => dropped[reason] > 0);
    return [
      `Read ${counted(read, "pair")}.`,
      ...drops.map((reason) => `Left out ${counted(dropped[reason], "pair")} ${explain(reason, this.#options)}.`),
    ];
  }
}

/** Reads small corpora into memory, without the pairs that have an empty side. */
export async function readCleanPairs(
  corpora: readonly Corpus[],
  languages: Languages | undefined,
  signal?: AbortSignal,
): Promise<{ pairs: Pair[]; dropped: { empty: number } }> {
  const corpus = new CleanCorpus(corpora, { languages, ...VALIDATION_CLEANING }, signal);
  const batches: Pair[][] = [];
  for await (const batch of corpus.batches()) batches.push(batch);
  return { pairs: batches.flat(), dropped: { empty: corpus.counts.dropped.empty } };
}
