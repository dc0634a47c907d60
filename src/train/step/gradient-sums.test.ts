import { expect, it } from "vitest";
import { byName, expectAllClose, MARIAN, randomExamples, TOY, toyLearner } from "../../../test/support/models.ts";
import { read, write } from "../../backends/backend.ts";
import type { Matrix } from "../../backends/matrix.ts";
import { createReferenceBackend } from "../../backends/reference/backend.ts";
import { teacherForcedLosses } from "../../model/loss.ts";
import { Arena } from "../../ops/arena.ts";
import { Pass } from "../../ops/pass.ts";
import { shareOf } from "../data/batches.ts";
import { GradientSums } from "./gradient-sums.ts";
import { Learner } from "./learner.ts";

const silent = { rank: 0, size: 2, transport: "", bucketNumbers: 100, startSum() {}, finishSums() {} };

it.each([{ norm: "post" }, { norm: "pre", positions: "learned" }, MARIAN])(
  "sends each number once, only when it is whole, and most of them during the backward pass: %o",
  (changes) => {
    const { backend, model, layout, buffers } = toyLearner(changes);
    const sent: number[][] = [];
    const startSum = (vector: Matrix) => sent.push([...read(backend, vector)]);
    const sums = new GradientSums({ ...silent, startSum }, layout, buffers.gradients);
    const pass = new Pass(new Arena(backend), 1);
    pass.onGradient = (gradient) => sums.reached(gradient);
    teacherForcedLosses(model, pass, randomExamples(1, 4), { smoothing: 0.1, gradientScale: 1 });
    pass.backward();
    expect(sent).toHaveLength(TOY.encoderLayers + TOY.decoderLayers - 1);
    sums.finish(pass.arena.reals(1, 2));
    expect(sent.slice(0, -1).reverse().flat()).toEqual([...read(backend, buffers.gradients)]);
  },
);

it.each([2, 3, 9])(
  "the shares of %i ranks add up to one process's gradient, though some have no rows",
  async (size) => {
    const batch = randomExamples(1, 5);
    const shares = Array.from({ length: size }, (_, rank) => shareOf(batch, rank, size));
    expect(shares.flat()).toEqual(batch);

    const whole = toyLearner();
    await whole.addGradients(batch, 1);
    const total = toyLearner();
    for (const rank of shares.keys()) {
      const learner = new Learner(total.backend, TOY, { collective: { ...silent, rank, size } });
      write(total.backend, learner.buffers.weights, read(total.backend, total.buffers.weights));
      await learner.addGradients(batch, 1);
      total.backend.kernels.blend(total.buffers.gradients, 1, learner.buffers.gradients, 1);
    }
    expectAllClose(byName(total, total.buffers.gradients), byName(whole, whole.buffers.gradients), 1e-12);
  },
);

it("gives each rank its own dropout", async () => {
  const [example] = randomExamples(1, 1);
  const weights = toyLearner();
  async function gradientOf(rank: number) {
    const backend = createReferenceBackend();
    const learner = new Learner(backend, { ...TOY, dropout: 0.5 }, { collective: { ...silent, rank } });
    write(backend, learner.buffers.weights, read(weights.backend, weights.buffers.weights));
    await learner.addGradients([example, example], 1);
    return read(backend, learner.buffers.gradients);
  }
  expect(await gradientOf(0)).toEqual(await gradientOf(0));
  expect(await gradientOf(0)).not.toEqual(await gradientOf(1));
});
