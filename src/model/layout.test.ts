import { expect, it } from "vitest";
import { byName, NORMS, TOY } from "../../test/support/models.ts";
import { createReferenceBackend } from "../backends/reference/backend.ts";
import { DragomanError } from "../base/errors.ts";
import { Learner } from "../train/step/learner.ts";
import { initialize } from "./initialize.ts";
import { Layout } from "./layout.ts";

const BASE = { ...TOY, encoderLayers: 6, decoderLayers: 6, dModel: 512, dFF: 2048, heads: 8, dK: 64, dV: 64 };

function startingWeights(seed: number): Record<string, number[]> {
  const learner = new Learner(createReferenceBackend(), { ...TOY, vocabSize: 200, dModel: 64 });
  initialize(learner.backend, learner.layout, learner.buffers.weights, seed);
  return byName(learner, learner.buffers.weights);
}

it("gives the paper's base model 63.08M parameters with 37,000 subwords", () => {
  expect(new Layout({ ...BASE, vocabSize: 37_000 }).parameterCount / 1e6).toBeCloseTo(63.08, 2);
});

it.each(NORMS)("gives each parameter a name and an aligned place of its own, with %s-norm", (norm) => {
  const layout = new Layout({ ...TOY, norm, positions: "learned" });
  const { slots } = layout;
  const { columns: length } = layout.allocate(createReferenceBackend());
  expect(new Set(slots.map(({ name }) => name)).size).toBe(slots.length);
  for (const [i, { offset, count }] of slots.entries()) {
    expect((offset * Float32Array.BYTES_PER_ELEMENT) % 64).toBe(0);
    expect(offset + count).toBeLessThanOrEqual(slots[i + 1]?.offset ?? length);
  }
});

it("refuses a model too large for the kernels to count", () => {
  expect(() => new Layout({ ...BASE, vocabSize: 1_000_000, dModel: 4096 })).toThrow(DragomanError);
  expect(() => new Layout({ ...BASE, heads: 32, dV: 4096 })).toThrow("heads times dV is 131072");
});

it("starts from weights that follow from the seed", () => {
  expect(startingWeights(1)).toEqual(startingWeights(1));
  expect(startingWeights(1).embedding).not.toEqual(startingWeights(2).embedding);
});

it("starts with embeddings of unit variance once they are scaled", () => {
  const { embedding } = startingWeights(1);
  const variance = embedding.reduce((sum, n) => sum + n * n, 0) / embedding.length;
  expect(variance * 64).toBeCloseTo(1, 1);
});
