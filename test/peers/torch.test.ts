import { describe, it, type TestContext } from "vitest";
import { openBackend } from "../../src/backends/devices.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";
import {
  byName,
  expectAllClose,
  expectClose,
  forThisTest,
  logitsOf,
  randomExamples,
  type Settings,
  TOY,
  toyLearner,
} from "../support/models.ts";
import { askPeer } from "../support/peers.ts";

interface Step {
  logits: number[];
  loss: number;
  gradients: Record<string, number[]>;
  /** After the update. */
  weights: Record<string, number[]>;
}

const SHARED: Settings = {
  ...TOY,
  // PyTorch's heads are always dModel / heads wide.
  dModel: 24,
  heads: 3,
  dK: 8,
  dV: 8,
  // Large enough to show where it is added. The keys' bias has a gradient of 0, and with a tiny epsilon Adam would
  // blow its rounding error up to a whole step.
  adamEpsilon: 1e-3,
  normEpsilon: 1e-3,
  microBatchTokens: 20,
};

const MODELS: Settings[] = [
  { ...SHARED, norm: "post", positions: "sinusoidal" },
  { ...SHARED, norm: "pre", positions: "sinusoidal" },
  { ...SHARED, norm: "post", positions: "learned", encoderLayers: 3, decoderLayers: 1 },
  { ...SHARED, norm: "post", positions: "sinusoidal-tensor2tensor", ssru: true },
];

const STEPS = [0.01, 0.02, 0.005].map((rate, i) => ({ rate, batch: randomExamples(i, 7, 11) }));

const BACKENDS = [
  { name: "the reference", open: async () => createReferenceBackend(), tolerance: 1e-11 },
  { name: "the native kernels", open: () => openBackend({ device: "cpu", threads: 1 }), tolerance: 1e-4 },
];

/** PyTorch is slow to start, so it is asked about every model at once. */
let answers: Step[][] | undefined;

function torchSteps(context: TestContext, model: Settings): Step[] {
  const steps = STEPS.map(({ rate, batch }) => ({
    rate,
    sources: batch.map(({ source }) => [...source]),
    targets: batch.map(({ target }) => [...target]),
  }));
  const questionAbout = (settings: Settings) => {
    const learner = toyLearner(settings);
    return { settings, steps, weights: byName(learner, learner.buffers.weights) };
  };
  answers ??= askPeer<Step[][]>(context, "torch_parity.py", MODELS.map(questionAbout));
  return answers[MODELS.indexOf(model)];
}

describe.each(MODELS)("norm $norm, positions $positions", (settings) => {
  it.for(BACKENDS)("$name matches PyTorch over three Adam steps", async ({ open, tolerance }, context) => {
    const expected = torchSteps(context, settings);
    const learner = toyLearner(settings, forThisTest(await open()));
    const { backend, buffers, model } = learner;
    for (const [i, { rate, batch }] of STEPS.entries()) {
      expectClose(logitsOf(model, batch).flat(), expected[i].logits, tolerance, "logits");

      await learner.addGradients(batch, i + 1);
      expectAllClose(byName(learner, buffers.gradients), expected[i].gradients, tolerance);
      backend.kernels.fill(buffers.gradients, 0);

      const { loss } = await learner.step(batch, i + 1, rate);
      expectClose([loss], [expected[i].loss], tolerance, "loss");
      expectAllClose(byName(learner, buffers.weights), expected[i].weights, tolerance);
    }
  });
});
