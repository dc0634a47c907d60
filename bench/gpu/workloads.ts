import { Random } from "../../src/base/random.ts";
import type { ModelConfig } from "../../src/model/config.ts";
import { Batches } from "../../src/train/data/batches.ts";
import type { Settings } from "../../src/train/recipe/settings.ts";
import { ARCHITECTURES } from "../../test/support/architectures.ts";
import { type Job, timedTokens } from "../job.ts";
import { asLists, encodeCorpora, settingsFor } from "../workloads.ts";
import { corpusPath, NEWS } from "./data.ts";
import type { Options } from "./options.ts";

/** `ratio` is the target: Dragoman's speed over PyTorch's best. */
export const TRAINING = {
  base: { corpora: NEWS, vocabSize: 37_000, batchTokens: 25_000, warmUp: 10, timed: 30, ratio: 1.5 },
  big: { corpora: NEWS, vocabSize: 37_000, batchTokens: 25_000, warmUp: 10, timed: 15, ratio: 1.3 },
  tiny: { corpora: ["multi30k"], vocabSize: 8000, batchTokens: 4096, warmUp: 100, timed: 200, ratio: 1.5 },
} as const;

export type TrainingName = keyof typeof TRAINING;

export type Shape = Partial<ModelConfig>;

/** As changes to `base`. */
export const SHAPES = {
  /** t5-base */
  t5: {
    ...ARCHITECTURES.t5,
    ...{ encoderLayers: 12, decoderLayers: 12, dModel: 768, dFF: 3072, heads: 12, vocabSize: 32_128 },
    ...{ distanceBuckets: 32, farthestDistance: 128 },
  },
  /** OPUS-MT from English to German */
  opus: { activation: "swish", positions: "sinusoidal-halves", logitBias: true, vocabSize: 58_101 },
  /** Mozilla's tiny students */
  student: {
    ...ARCHITECTURES.student,
    ...{ encoderLayers: 6, decoderLayers: 2, dModel: 256, dFF: 1536, dK: 32, dV: 32, vocabSize: 32_000 },
  },
} as const satisfies Record<string, Shape>;

export type ShapeName = keyof typeof SHAPES;

export const LAPS = 3;
export const THREADS = 2;

/** What --toy puts in place of every model. */
export const TOY_MODEL = { encoderLayers: 1, decoderLayers: 1, dModel: 64, dFF: 64, heads: 2, vocabSize: 1000 };
const TOY_STEPS = { batchTokens: 128, warmUp: 2, timed: 2 };

export function settingsOf(preset: TrainingName, toy: boolean, shape: Shape): Settings {
  const { vocabSize, batchTokens } = TRAINING[preset];
  const small = toy ? TOY_MODEL : {};
  return {
    ...settingsFor({ preset, vocabSize, batchTokens: toy ? TOY_STEPS.batchTokens : batchTokens, ...small }),
    ...shape,
    ...small,
  };
}

/** Shuffled batches of real text, as `train` makes them. */
export async function trainingJob(
  preset: TrainingName,
  { toy, data, device }: Options,
  shape: Shape = {},
): Promise<Job> {
  const { corpora } = TRAINING[preset];
  const { batchTokens, warmUp, timed } = toy ? TOY_STEPS : TRAINING[preset];
  const settings = settingsOf(preset, toy, shape);
  const paths = corpora.map((name) => corpusPath(name, data));
  const { examples } = await encodeCorpora(paths, "en-de", settings.vocabSize);
  const shuffled = new Batches({ length: examples.length, at: (i) => examples[i] }, batchTokens, settings.seed);
  let cursor = { epoch: 0, index: 0 };
  const batches = Array.from({ length: warmUp + timed }, () => {
    const { batch, next } = shuffled.from(cursor);
    cursor = next;
    return batch;
  });
  return { settings, threads: THREADS, warmUp, batches: asLists(batches), ahead: { device, laps: LAPS } };
}

/**
 * The same job at its easiest for PyTorch. Every sentence has the mean length, so that nothing is padded or masked and
 * shapes never change; lengths and vocabulary are aligned; and ids are uniform, so that embedding gradients seldom collide.
 */
export function staticJob(job: Job, { peerDevice: device }: Options): Job {
  const { vocabSize, batchTokens } = job.settings;
  const [sourceTokens, targetTokens] = [timedTokens(job, "source"), timedTokens(job, "target")];
  const aligned = (length: number, unit: number): number => unit * Math.max(1, Math.round(length / unit));
  const targetLength = aligned(targetTokens / job.batches.slice(job.warmUp).flat().length, 4);
  const sourceLength = aligned((targetLength * sourceTokens) / targetTokens, 2); // finer, to keep its share of the work
  const random = new Random(1);
  const ids = (length: number): number[] => Array.from({ length }, () => random.below(vocabSize));
  const sentences = Math.floor(batchTokens / targetLength);
  return {
    ...job,
    settings: { ...job.settings, vocabSize: 64 * Math.ceil(vocabSize / 64) },
    batches: job.batches.map(() => Array.from({ length: sentences }, () => [ids(sourceLength), ids(targetLength)])),
    ahead: { device, laps: LAPS },
  };
}
