/** A small model, and a task that it starts to learn within a few steps: to copy its source. */
import { type Backend, read } from "../../src/backends/backend.ts";
import { rowsOf } from "../../src/backends/matrix.ts";
import { relativeError } from "../../src/backends/relative-error.ts";
import { Random } from "../../src/base/random.ts";
import type { Collective } from "../../src/collective/collective.ts";
import type { ModelConfig } from "../../src/model/config.ts";
import { viewOf } from "../../src/model/layout.ts";
import type { Example } from "../../src/model/loss.ts";
import { Learner, type LearnerSettings } from "../../src/train/step/learner.ts";
import { withNoisyWeights } from "../support/noisy-weights.ts";

export type Settings = ModelConfig & LearnerSettings;

export const END = 0;

/** Its heads suit the tensor cores, and its rows are whole 16-byte words, as in every preset. */
const SETTINGS: Settings = {
  ...{ vocabSize: 40, encoderLayers: 1, decoderLayers: 1, dModel: 48, dFF: 72, heads: 2, dK: 32, dV: 32 },
  ...{ norm: "post", normEpsilon: 1e-5, positions: "sinusoidal", maxPositions: 64 },
  ...{ dropout: 0.1, attentionDropout: 0.1, labelSmoothing: 0.1 },
  ...{ adamBeta1: 0.9, adamBeta2: 0.98, adamEpsilon: 1e-9, clipNorm: 1, microBatchTokens: 10_000, seed: 1 },
};

export function copier(
  backend: Backend,
  changes: Partial<Settings> = {},
  notify?: (message: string) => void,
  collective?: Collective,
): Learner {
  const settings = { ...SETTINGS, ...changes };
  const learner = withNoisyWeights(new Learner(backend, settings, { notify, collective }), 0.03);
  if (settings.scaleScores !== false) return learner;
  // T5's queries are this much smaller instead. With scores so large, rounding would decide every softmax.
  for (const slot of learner.layout.slots.filter(({ name }) => name.endsWith(".input.weight"))) {
    const queries = rowsOf(viewOf(learner.buffers.weights, slot), 0, settings.heads * settings.dK);
    backend.kernels.blend(queries, 0, queries, settings.dK ** -0.5);
  }
  return learner;
}

/** Low tokens are the most frequent. A target is shorter than its source, so that one cannot stand in for the other. */
export function copies(seed: number, lengths: readonly number[]): Example[] {
  const random = new Random(seed);
  return lengths.map((length) => {
    const words = Array.from({ length }, () => Math.floor(SETTINGS.vocabSize ** random.next()));
    return { source: Int32Array.of(...words, END), target: Int32Array.of(...words.slice(0, -1), END) };
  });
}

/** The loss of each step. */
export async function learnToCopy(learner: Learner, steps: number, lengths: readonly number[]): Promise<number[]> {
  const losses: number[] = [];
  for (let step = 1; step <= steps; step++) {
    const rate = 0.004 * Math.min(1, step / 10);
    losses.push((await learner.step(copies(step, lengths), step, rate)).loss);
  }
  return losses;
}

/** The most by which a parameter's gradient is off, as a share of that gradient's length. */
export function gradientError(actual: Learner, expected: Learner): { error: number; name: string } {
  let worst = { error: 0, name: "" };
  for (const slot of expected.layout.slots) {
    const [found, wanted] = [actual, expected].map(({ backend, buffers }) =>
      read(backend, viewOf(buffers.gradients, slot)),
    );
    const error = relativeError(found, wanted);
    if (error > worst.error || Number.isNaN(error)) worst = { error, name: slot.name };
  }
  return worst;
}
