import { join } from "node:path";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";
import { Random } from "../src/base/random.ts";
import { CleanCorpus, VALIDATION_CLEANING } from "../src/corpus/clean.ts";
import { parseLanguages } from "../src/corpus/corpus.ts";
import type { Example } from "../src/model/loss.ts";
import { learnBpe } from "../src/subwords/learn-bpe.ts";
import { readSubwords } from "../src/subwords/sentencepiece.ts";
import type { Subwords } from "../src/subwords/subwords.ts";
import { encodePair } from "../src/train/data/encode-pair.ts";
import { planModel, planTraining } from "../src/train/recipe/plan.ts";
import type { Settings } from "../src/train/recipe/settings.ts";
import type { Job } from "./job.ts";

export const DATA_FOLDER = join(PACKAGE_FOLDER, "../shared/data");

export const WORKLOADS = {
  tiny: { vocabSize: 8000, batchTokens: 2048, warmUp: 5, timed: 40 },
  base: { vocabSize: 37_000, batchTokens: 1024, warmUp: 2, timed: 6 },
} as const;

export type WorkloadName = keyof typeof WORKLOADS;

/** Grouped by length, so that PyTorch has almost no padding. Dragoman pads nothing either way. */
function lengthSortedBatches(examples: Example[], batchTokens: number): Example[][] {
  examples.sort((a, b) => a.target.length - b.target.length || a.source.length - b.source.length);
  const batches: Example[][] = [];
  let room = 0;
  for (const example of examples) {
    if (example.target.length > room) {
      batches.push([]);
      room = batchTokens;
    }
    batches[batches.length - 1].push(example);
    room -= example.target.length;
  }
  return batches;
}

/** Subwords learned from the corpora, and the pairs of trainable length as ids. */
export async function encodeCorpora(
  corpora: readonly string[],
  pair: string,
  vocabSize: number,
): Promise<{ subwords: Subwords; examples: Example[] }> {
  const pairs = await new CleanCorpus(corpora, { ...VALIDATION_CLEANING, languages: parseLanguages(pair) }).all();
  // If the text gives fewer subwords, the model's vocabulary has the full size all the same.
  const subwords = readSubwords(await learnBpe(pairs.flat(), { size: vocabSize }), "subwords");
  const examples = pairs.map((each) => encodePair(each, { source: subwords, target: subwords }));
  return { subwords, examples: examples.filter(({ source, target }) => Math.max(source.length, target.length) <= 256) };
}

/** The paper's recipe, which the peers follow too, at a preset's size. */
export function settingsFor(sizes: Partial<Settings>): Settings {
  const resources = { targetTokens: 1, nominalFlops: 1 }; // every choice that matters here is made below
  const recipe = { norm: "post", dropout: 0.1, attentionDropout: 0.1, learningRate: 1e-4, extras: false } as const;
  return planTraining(planModel({ ...sizes, ...recipe }, resources), resources);
}

export const asLists = (batches: readonly Example[][]): Job["batches"] =>
  batches.map((batch) => batch.map(({ source, target }) => [[...source], [...target]]));

export async function jobFor(preset: WorkloadName, corpus: string, pair: string, threads: number): Promise<Job> {
  const { vocabSize, batchTokens, warmUp, timed } = WORKLOADS[preset];
  const { examples } = await encodeCorpora([corpus], pair, vocabSize);
  const batches = new Random(1).shuffle(lengthSortedBatches(examples, batchTokens)).slice(0, warmUp + timed);
  return { settings: settingsFor({ preset, vocabSize, batchTokens }), threads, warmUp, batches: asLists(batches) };
}
