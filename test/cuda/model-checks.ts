import { countDriverCalls } from "../../bench/gpu/profile.ts";
import { type Backend, read } from "../../src/backends/backend.ts";
import { cardOf } from "../../src/backends/cuda/backend.ts";
import { openBackend } from "../../src/backends/devices.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import { viewOf } from "../../src/model/layout.ts";
import { loadTransformer, type WeightSource } from "../../src/model/load.ts";
import type { Transformer } from "../../src/model/transformer.ts";
import { type Hypothesis, PAPER_SEARCH, penaltyOf } from "../../src/search/beam.ts";
import type { Learner } from "../../src/train/step/learner.ts";
import { ARCHITECTURES } from "../support/architectures.ts";
import { searchTogether } from "../support/lock-step.ts";
import { marianOptions } from "../support/marian-options.ts";
import { copier, copies, END, gradientError, learnToCopy, type Settings } from "./copying.ts";
import { NotTried } from "./not-tried.ts";

/** A few times what rounding alone gives, since a card's products sum in an order of their own. */
const LIMITS = {
  float32: { gradient: 1e-5, largeGradient: 1e-2, loss: 1e-3, score: 1e-4, sameShare: 1 },
  bfloat16: { gradient: 0.1, largeGradient: 0.25, loss: 0.05, score: 0.1, sameShare: 0.75 },
};

const limitsFor = ({ working }: Backend) => LIMITS[working === "bfloat16" ? working : "float32"];

/** Returns the difference as text. NaN is never within a limit. */
function within(limit: number, difference: number, what: string): string {
  if (!(difference <= limit)) throw new Error(`${what} is off by ${difference.toPrecision(2)}; ${limit} is allowed`);
  return difference.toExponential(0);
}

async function onCpu<Result>(use: (cpu: Backend) => Promise<Result>): Promise<Result> {
  // A machine with a GPU need not have a C++ compiler.
  const cpu = await openBackend({ device: "cpu", threads: 1 }).catch(() => openBackend({ device: "wasm" }));
  try {
    return await use(cpu);
  } finally {
    cpu.dispose();
  }
}

/** The vocabularies of Marian's models are odd. */
export const MARIAN = marianOptions(41);

const SHAPES: Record<string, Partial<Settings>> = {
  "post-norm": { norm: "post", encoderLayers: 2, decoderLayers: 2 },
  // In two parts, so that gradients are added up.
  "pre-norm": { norm: "pre", positions: "learned", dK: 64, dV: 64, microBatchTokens: 80 },
  // Large enough for the products to be cut at their last whole word.
  "Marian's options": marianOptions(269),
  ...ARCHITECTURES,
};

/** The paper's base model with a vocabulary as odd as OPUS-MT's. Only at this size does cuBLASLt split its sums. */
const BASE = {
  encoderLayers: 6,
  decoderLayers: 6,
  dModel: 512,
  dFF: 2048,
  heads: 8,
  dK: 64,
  dV: 64,
  vocabSize: 37_001,
};

/** About 1,000 tokens, in one pass on both devices so that they drop the same elements. */
export function checkBaseSize(gpu: Backend): Promise<string> {
  const batch = copies(
    1,
    Array.from({ length: 40 }, (_, i) => 3 + ((7 * i) % 47)),
  );
  return onCpu(async (cpu) => {
    const [actual, expected] = [copier(gpu, BASE), copier(cpu, BASE)];
    for (const learner of [actual, expected]) await learner.addGradients(batch, 1);
    const { error, name } = gradientError(actual, expected);
    const gradients = within(limitsFor(gpu).largeGradient, error, `The gradient of ${name}`);
    const difference = Math.abs((await actual.crossEntropy(batch)) - (await expected.crossEntropy(batch)));
    return `loss within ${within(limitsFor(gpu).loss, difference, "The loss")}, gradients within ${gradients}`;
  });
}

/** Against the float64 reference, with the same dropout. */
export async function checkGradients(gpu: Backend): Promise<string> {
  const batch = copies(1, [17, 1, 35, 16, 7, 15, 24, 9]);
  const limit = limitsFor(gpu).gradient;
  let largest = 0;
  for (const [label, shape] of Object.entries(SHAPES)) {
    const [actual, expected] = [copier(gpu, shape), copier(createReferenceBackend(), shape)];
    for (const learner of [actual, expected]) await learner.addGradients(batch, 1);
    const { error, name } = gradientError(actual, expected);
    within(limit, error, `With ${label}, the gradient of ${name}`);
    largest = Math.max(largest, error);
  }
  return `largest relative error ${largest.toExponential(0)}`;
}

export async function checkLossCurve(gpu: Backend, extras: Partial<Settings> = {}): Promise<string> {
  const curveOn = (backend: Backend): Promise<number[]> => learnToCopy(copier(backend, extras), 50, [3, 18, 6, 9, 5]);
  const [actual, expected] = [await curveOn(gpu), await onCpu(curveOn)];
  const [first, last] = [actual[0], actual[actual.length - 1]];
  const difference = Math.max(...actual.map((loss, step) => Math.abs(loss - expected[step])));
  const figure = within(limitsFor(gpu).loss, difference, "The loss");
  if (!(last < 0.8 * first)) throw new Error(`The loss went only from ${first} to ${last}`);
  return `loss ${first.toFixed(2)} to ${last.toFixed(2)}, largest difference ${figure}`;
}

/** Batches that round to one shape, but differ in their sentences, their number of tokens and their dropout. */
const LIKE_BATCHES = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => copies(i, [3 + i, 18, 6, 9, 5, 2].slice(0, 5 + (i % 2))));

export async function checkGraphs(gpu: Backend, shape: Partial<Settings> = {}): Promise<string> {
  const card = cardOf(gpu);
  if (!card || !gpu.asUnit) throw new NotTried("this device has no graphs");
  const [replayed, plain] = [copier(gpu, shape), copier({ ...gpu, asUnit: (work) => work() }, shape)];
  // No step waits for the one before, so page-locked memory and held values are reused as in training.
  async function train(learner: Learner): Promise<void> {
    for (const [i, batch] of LIKE_BATCHES.entries()) await learner.queueStep(batch, i + 1, 0.004);
  }
  const { cuGraphLaunch: replays = 0 } = await countDriverCalls(card, () => train(replayed));
  await train(plain);
  const [actual, expected] = [replayed, plain].map(({ buffers }) => Buffer.from(read(gpu, buffers.weights).buffer));
  if (!actual.equals(expected)) throw new Error("Graphs and plain launches give different weights");
  const figure = `${replays} of ${LIKE_BATCHES.length} steps replayed`;
  if (replays < 2) throw new Error(`Only ${figure}`);
  const lossOnCpu = await onCpu(async (cpu) => {
    const learner = copier(cpu, shape);
    await train(learner);
    return learner.crossEntropy(LIKE_BATCHES[0]);
  });
  const difference = Math.abs((await replayed.crossEntropy(LIKE_BATCHES[0])) - lossOnCpu);
  return `${figure}, equal bits, loss within ${within(limitsFor(gpu).loss, difference, "The loss")}`;
}

const SEARCH = { ...PAPER_SEARCH, beam: 4, alpha: 0.6, nBest: 1, endToken: END };

/** As a saved model gives them, so that they take the way of any that is loaded to translate. */
const weightsOf = ({ backend, buffers, layout, model }: Learner): WeightSource => ({
  config: model.config,
  precision: "float32",
  async readWeights(take) {
    for (const slot of layout.slots) take(slot, Float32Array.from(read(backend, viewOf(buffers.weights, slot))));
  },
});

function bestOf(model: Transformer, sources: readonly Int32Array[]): Hypothesis[] {
  return searchTogether(model, sources, SEARCH, [7]).map(([best]) => best);
}

async function scoreOf(learner: Learner, source: Int32Array, { tokens, cut }: Hypothesis): Promise<number> {
  const target = Int32Array.from(cut ? tokens : [...tokens, END]);
  const logProbability = -target.length * (await learner.crossEntropy([{ source, target }]));
  return logProbability / penaltyOf(target.length, SEARCH);
}

/** bfloat16 may settle a near tie the other way, but its score must still be what the CPU gives its choice. */
export function checkBeamSearch(gpu: Backend, shape: Partial<Settings> = {}): Promise<string> {
  return onCpu(async (cpu) => {
    const trained = copier(cpu, shape);
    await learnToCopy(trained, 200, [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 18]);
    const onGpu = await loadTransformer(weightsOf(trained), gpu);
    const sources = copies(0, [5, 18, 2, 9, 3, 7, 12, 4, 6, 8, 10, 5]).map(({ source }) => source);
    const [actual, expected] = [bestOf(onGpu, sources), bestOf(trained.model, sources)];

    let difference = 0;
    for (const [i, found] of actual.entries()) {
      difference = Math.max(difference, Math.abs(found.score - (await scoreOf(trained, sources[i], found))));
    }
    const { score, sameShare } = limitsFor(gpu);
    const figure = within(score, difference, "A score");
    const same = actual.filter(({ tokens }, i) => tokens.join() === expected[i].tokens.join()).length;
    if (same < sameShare * sources.length) throw new Error(`Only ${same} of ${sources.length} outputs are the CPU's`);
    return `${same} of ${sources.length} outputs equal, scores within ${figure}`;
  });
}
