import { describe, expect, it, vi } from "vitest";
import { cpuVariants } from "../../../test/support/backends.ts";
import {
  byName,
  expectAllClose,
  forThisTest,
  logProbabilityOf,
  MARIAN,
  randomExamples,
  type Settings,
  TOY,
  toyLearner,
} from "../../../test/support/models.ts";
import { read, write } from "../../backends/backend.ts";
import { columnsOf } from "../../backends/matrix.ts";
import { inParts, targetTokensOf } from "../data/batches.ts";
import { Learner } from "./learner.ts";
import { type Objective, smoothedCrossEntropy } from "./objective.ts";

const variants = await cpuVariants();
const batch = randomExamples(1, 8);
const RATE = 0.01;

const stateOf = ({ backend, buffers }: Learner) => Object.values(buffers).map((buffer) => read(backend, buffer));

async function gradientsOf(learner: Learner, examples = batch, step = 1): Promise<Record<string, number[]>> {
  await learner.addGradients(examples, step);
  return byName(learner, learner.buffers.gradients);
}

const lengthOf = (parameters: Record<string, number[]>): number => Math.hypot(...Object.values(parameters).flat());

it.each([1, 12])("accumulates micro-batches of %i tokens to the gradient of one batch", async (microBatchTokens) => {
  expect(inParts(batch, microBatchTokens).length).toBeGreaterThan(2);
  expectAllClose(await gradientsOf(toyLearner({ microBatchTokens })), await gradientsOf(toyLearner()), 1e-12);
});

it("reports the mean loss, the gradient's norm and the target tokens", async () => {
  const changes = { labelSmoothing: 0, microBatchTokens: 12 };
  const learner = toyLearner(changes);
  const loss = await learner.crossEntropy(batch);
  expect(await learner.step(batch, 1, RATE)).toEqual({
    loss: expect.closeTo(loss, 10),
    gradientNorm: expect.closeTo(lengthOf(await gradientsOf(toyLearner(changes))), 10),
    targetTokens: batch.flatMap(({ target }) => [...target]).length,
  });
});

it("measures cross-entropy with no dropout and no smoothing, and changes nothing", async () => {
  const learner = toyLearner({ dropout: 0.3, attentionDropout: 0.3, microBatchTokens: 12 });
  const before = stateOf(learner);
  const total = batch.reduce((sum, { source, target }) => sum - logProbabilityOf(learner.model, source, target), 0);
  expect(await learner.crossEntropy(batch)).toBeCloseTo(total / targetTokensOf(batch), 10);
  expect(stateOf(learner)).toEqual(before);
});

it("clips the gradient to the norm given", async () => {
  const clipNorm = 0.01;
  const learner = toyLearner({ clipNorm });
  expect((await learner.step(batch, 1, RATE)).gradientNorm).toBeGreaterThan(2 * clipNorm);
  expect(lengthOf(byName(learner, learner.buffers.mean))).toBeCloseTo((1 - TOY.adamBeta1) * clipNorm, 12);
});

it.each(["dropout", "attentionDropout"])("draws %s anew for each seed, step and micro-batch", async (kind) => {
  const example = batch.reduce((a, b) => (b.target.length > a.target.length ? b : a));
  const embeddingGradient = async (changes: Partial<Settings>, step: number, examples = [example]) =>
    (await gradientsOf(toyLearner({ [kind]: 0.3, ...changes }), examples, step)).embedding;
  const first = await embeddingGradient({}, 1);
  const distanceTo = (other: number[]): number => Math.hypot(...other.map((n, i) => n - first[i]));
  expect(distanceTo(await embeddingGradient({}, 1))).toBe(0);
  expect(distanceTo(await embeddingGradient({}, 2))).toBeGreaterThan(1e-3);
  expect(distanceTo(await embeddingGradient({ seed: 2 }, 1))).toBeGreaterThan(1e-3);
  expect(distanceTo(await embeddingGradient({ microBatchTokens: 1 }, 1, [example, example]))).toBeGreaterThan(1e-3);
});

describe.each(variants)("on $name", ({ open }) => {
  const learnerWith = async (changes: Partial<Settings> = {}) => toyLearner(changes, forThisTest(await open(1)));

  it("has the same gradient whether the logits come in several chunks or in one", async () => {
    const large = randomExamples(2, 300);
    expect(targetTokensOf(large)).toBeGreaterThan(2 * 512);
    const [whole, inPieces] = [await learnerWith(), await learnerWith({ microBatchTokens: 200 })];
    expectAllClose(await gradientsOf(whole, large), await gradientsOf(inPieces, large), 1e-5);
  });

  it.each([Infinity, Number.NaN])("skips a step whose gradient holds %d, and takes the next", async (fault) => {
    const learner = await learnerWith({ clipNorm: 1 });
    await learner.step(batch, 1, RATE);
    const before = stateOf(learner);
    write(learner.backend, columnsOf(learner.buffers.gradients, 5, 1), [fault]);
    expect(Number.isFinite((await learner.step(batch, 2, RATE)).gradientNorm)).toBe(false);
    expect(stateOf(learner)).toEqual(before);
    await learner.step(batch, 2, RATE);
    expect(stateOf(learner)).not.toEqual(before);
  });
});

it("leaves no trace of a step that is aborted between micro-batches", async () => {
  const [learner, undisturbed] = [toyLearner({ microBatchTokens: 12 }), toyLearner({ microBatchTokens: 12 })];
  for (const each of [learner, undisturbed]) await each.step(batch, 1, RATE);

  const controller = new AbortController();
  const forward = learner.model.forward.bind(learner.model);
  vi.spyOn(learner.model, "forward").mockImplementationOnce((...sentences) => {
    controller.abort(new Error("stopped"));
    return forward(...sentences);
  });
  await expect(learner.step(batch, 2, RATE, controller.signal)).rejects.toThrow("stopped");

  expect(stateOf(learner)).toEqual(stateOf(undisturbed));
  expect(await learner.step(batch, 2, RATE)).toEqual(await undisturbed.step(batch, 2, RATE));
});

it("learns neither the start token's row nor the bias of the logits", async () => {
  const learner = toyLearner({ ...MARIAN, tieOutput: true });
  const before = byName(learner, learner.buffers.weights);
  await learner.step(randomExamples(1, 5), 1, 0.1);
  const after = byName(learner, learner.buffers.weights);
  const row = (weights: typeof before, token: number) => weights.embedding.slice(10 * token, 10 * token + 10);
  expect([row(after, 12), after["output.bias"]]).toEqual([row(before, 12), before["output.bias"]]);
  expect(row(after, 11)).not.toEqual(row(before, 11));
});

it("follows the objective that it is given, and validates by cross-entropy all the same", async () => {
  const usual = toyLearner({ labelSmoothing: 0.3 });
  const doubled: Objective = (model, pass, examples, scale) =>
    smoothedCrossEntropy(0.3)(model, pass, examples, 2 * scale);
  const learner = new Learner(usual.backend, { ...TOY, labelSmoothing: 0 }, { objective: doubled });
  write(usual.backend, learner.buffers.weights, read(usual.backend, usual.buffers.weights));
  expect(await learner.crossEntropy(batch)).toBe(await usual.crossEntropy(batch));
  expect(lengthOf(await gradientsOf(learner))).toBeCloseTo(2 * lengthOf(await gradientsOf(usual)), 10);
});
