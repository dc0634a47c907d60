import { expect, onTestFinished } from "vitest";
import { type Backend, read } from "../../src/backends/backend.ts";
import type { Matrix } from "../../src/backends/matrix.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { Random } from "../../src/base/random.ts";
import type { ModelConfig } from "../../src/model/config.ts";
import { viewOf } from "../../src/model/layout.ts";
import { loadTransformer, type StoredPrecision, type WeightSource } from "../../src/model/load.ts";
import type { Example } from "../../src/model/loss.ts";
import type { Transformer } from "../../src/model/transformer.ts";
import { Arena } from "../../src/ops/arena.ts";
import { packSentences } from "../../src/ops/packing.ts";
import { asFactor, Pass } from "../../src/ops/pass.ts";
import { type Hypothesis, PAPER_SEARCH, type SearchOptions } from "../../src/search/beam.ts";
import { Learner, type LearnerSettings } from "../../src/train/step/learner.ts";
import { searchTogether } from "./lock-step.ts";
import { marianOptions } from "./marian-options.ts";
import { withNoisyWeights } from "./noisy-weights.ts";

export type Settings = ModelConfig & LearnerSettings;

export const END = 0;

/** No two sizes are equal, so that one cannot stand in for another unnoticed. */
export const TOY: Settings = {
  vocabSize: 13,
  encoderLayers: 2,
  decoderLayers: 3,
  dModel: 10,
  dFF: 14,
  heads: 2,
  dK: 3,
  dV: 4,
  norm: "post",
  normEpsilon: 1e-5,
  positions: "sinusoidal",
  maxPositions: 48,
  dropout: 0,
  attentionDropout: 0,
  labelSmoothing: 0.1,
  adamBeta1: 0.9,
  adamBeta2: 0.98,
  adamEpsilon: 1e-9,
  clipNorm: 0,
  microBatchTokens: 10_000,
  seed: 1,
};

export const MARIAN = marianOptions(TOY.vocabSize);

export const NORMS = ["post", "pre"] as const;

/** Disposes of the backend when the running test ends. */
export function forThisTest(backend: Backend): Backend {
  onTestFinished(() => backend.dispose());
  return backend;
}

export const normals = (random: Random, count: number): number[] =>
  Array.from({ length: count }, () => random.normal());

export function toyLearner(changes: Partial<Settings> = {}, backend = createReferenceBackend()): Learner {
  return withNoisyWeights(new Learner(backend, { ...TOY, ...changes }), 0.1);
}

/** A learner's model as a CPU translates with it. */
export function packedCopy(learner: Learner, backend: Backend, precision: StoredPrecision): Promise<Transformer> {
  const { model, layout, buffers } = learner;
  const readWeights: WeightSource["readWeights"] = async (take) => {
    for (const slot of layout.slots) take(slot, Float32Array.from(read(model.backend, viewOf(buffers.weights, slot))));
  };
  return loadTransformer({ config: model.config, precision, readWeights }, backend);
}

/** `length` tokens, of which only the last is the end token. */
export const randomSentence = (random: Random, length: number): Int32Array =>
  Int32Array.from({ length }, (_, i) => (i === length - 1 ? END : 1 + random.below(TOY.vocabSize - 1)));

export function randomExamples(seed: number, count: number, longest = 7): Example[] {
  const random = new Random(seed);
  const sentence = (): Int32Array => randomSentence(random, 1 + random.below(longest));
  return Array.from({ length: count }, () => ({ source: sentence(), target: sentence() }));
}

/** One of a learner's buffers, parameter by parameter. */
export function byName({ backend, layout }: Learner, buffer: Matrix): Record<string, number[]> {
  return Object.fromEntries(layout.slots.map((slot) => [slot.name, Array.from(read(backend, viewOf(buffer, slot)))]));
}

/** The teacher-forced logits of every target token, example after example. */
export function logitsOf(model: Transformer, examples: readonly { source: Int32Array; target: Iterable<number> }[]) {
  model.weights.refresh();
  const arena = new Arena(model.backend);
  const pass = new Pass(arena);
  const sources = examples.map(({ source }) => source);
  const inputs = examples.map(({ target }) => [model.startToken, ...target].slice(0, -1));
  const { value } = model.forward(packSentences(pass, sources), packSentences(pass, inputs));
  const { vocabSize } = model.config;
  const out = arena.reals(value.rows, vocabSize);
  pass.kernels.multiply({
    a: value,
    b: asFactor(model.weights.output.weight),
    transposeB: true,
    bias: model.weights.output.bias?.value,
    out,
  });
  const logits = Array.from(read(model.backend, out));
  arena.dispose();
  return Array.from({ length: value.rows }, (_, row) => logits.slice(row * vocabSize, (row + 1) * vocabSize));
}

export function logSoftmax(logits: readonly number[]): number[] {
  const logSum = Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0));
  return logits.map((logit) => logit - logSum);
}

/** log P(target | source), teacher-forced. */
export function logProbabilityOf(model: Transformer, source: Int32Array, target: ArrayLike<number> & Iterable<number>) {
  return logitsOf(model, [{ source, target }]).reduce((sum, row, i) => sum + logSoftmax(row)[target[i]], 0);
}

/** Each sentence may have three tokens more than its source. */
export function search(
  model: Transformer,
  sources: readonly Int32Array[],
  { banned = [], ...changes }: Partial<SearchOptions> & { banned?: number[] } = {},
): Hypothesis[][] {
  return searchTogether(model, sources, { ...PAPER_SEARCH, nBest: 1, endToken: END, ...changes }, banned);
}

/** Every difference is below the tolerance; NaN never is. */
export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number, what?: string) {
  expect(actual.length, what).toBe(expected.length);
  let largest = 0;
  for (let i = 0; i < actual.length; i++) largest = Math.max(largest, Math.abs(actual[i] - expected[i]));
  expect(largest, what).toBeLessThan(tolerance);
}

export function expectAllClose(actual: Record<string, number[]>, expected: typeof actual, tolerance: number): void {
  expect(Object.keys(actual).sort()).toEqual(Object.keys(expected).sort());
  for (const name of Object.keys(expected)) expectClose(actual[name], expected[name], tolerance, name);
}

/** The slope at 0, by a central difference. */
export function slopeOf(f: (offset: number) => number): number {
  const step = 1e-6;
  return (f(step) - f(-step)) / (2 * step);
}
