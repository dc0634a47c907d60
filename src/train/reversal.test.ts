import { expect, it } from "vitest";
import { END, forThisTest, type Settings, search, TOY } from "../../test/support/models.ts";
import { openBackend } from "../backends/devices.ts";
import { Random } from "../base/random.ts";
import { initialize } from "../model/initialize.ts";
import type { Example } from "../model/loss.ts";
import { Learner } from "./step/learner.ts";

const SHAPE = { encoderLayers: 1, decoderLayers: 1, dModel: 32, dFF: 64, heads: 4, dK: 8, dV: 8 };
const STEPS = 600;

function reversal(random: Random): Example {
  const words = Array.from({ length: 4 + random.below(3) }, () => 1 + random.below(TOY.vocabSize - 1));
  return { source: Int32Array.of(...words, END), target: Int32Array.of(...words.toReversed(), END) };
}

/** Trains a model to reverse sentences, and returns the share of unseen ones that it gets wholly right. */
async function accuracyAfterTraining(changes: Partial<Settings>, { positionsOff = false } = {}): Promise<number> {
  const backend = forThisTest(await openBackend({ threads: 1 }));
  const learner = new Learner(backend, { ...TOY, ...SHAPE, ...changes });
  initialize(backend, learner.layout, learner.buffers.weights, 1);
  const { learnedPositions } = learner.model.weights;
  const erasePositions = (): void => {
    if (positionsOff && learnedPositions) backend.kernels.fill(learnedPositions.value, 0);
  };
  const random = new Random(1);
  const unseen = Array.from({ length: 100 }, () => reversal(random));
  const heldOut = new Set(unseen.map(({ source }) => String(source)));

  for (let step = 1; step <= STEPS; step++) {
    const batch = Array.from({ length: 32 }, () => reversal(random)).filter(
      ({ source }) => !heldOut.has(String(source)),
    );
    erasePositions();
    await learner.step(batch, step, 0.01 * Math.min(step / 50, 1 - step / STEPS));
  }
  erasePositions();

  const sources = unseen.map(({ source }) => source);
  const outputs = search(learner.model, sources).map(([best]) => [...best.tokens, END]);
  return outputs.filter((output, i) => String(output) === String(unseen[i].target)).length / unseen.length;
}

it.each<Partial<Settings>>([
  { norm: "post", positions: "sinusoidal" },
  { norm: "pre", positions: "learned" },
])("learns to reverse sentences: %o", async (changes) => {
  expect(await accuracyAfterTraining(changes)).toBeGreaterThan(0.95);
});

it("cannot learn to reverse sentences without positions", async () => {
  expect(await accuracyAfterTraining({ norm: "pre", positions: "learned" }, { positionsOff: true })).toBeLessThan(0.2);
});
