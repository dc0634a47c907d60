import { describe, expect, it } from "vitest";
import { ARCHITECTURES } from "../../test/support/architectures.ts";
import { cpuVariants } from "../../test/support/backends.ts";
import {
  byName,
  expectAllClose,
  expectClose,
  forThisTest,
  logitsOf,
  MARIAN,
  NORMS,
  normals,
  randomExamples,
  randomSentence,
  type Settings,
  slopeOf,
  TOY,
  toyLearner,
} from "../../test/support/models.ts";
import { type Backend, read, write } from "../backends/backend.ts";
import { createReferenceBackend } from "../backends/reference/backend.ts";
import { Random } from "../base/random.ts";
import { Arena } from "../ops/arena.ts";
import { Pass } from "../ops/pass.ts";
import { viewOf } from "./layout.ts";
import { teacherForcedLosses } from "./loss.ts";
import { tabulate } from "./sinusoids.ts";
import { sinusoid } from "./transformer.ts";

const variants = await cpuVariants();
const DROPOUT = { dropout: 0.2, attentionDropout: 0.2 };

it.each([6, 7])("has the paper's sinusoids at width %i", (dModel) => {
  const expected = Array.from({ length: 60 }, (_, position) => {
    const angles = Array.from({ length: 4 }, (_, i) => position * Math.exp((-2 * i * Math.log(10000)) / dModel));
    return angles.flatMap((angle) => [Math.sin(angle), Math.cos(angle)]).slice(0, dModel);
  });
  expectClose(tabulate({ maxPositions: 60, dModel }, sinusoid), expected.flat(), 1e-12);
});

it.each<Partial<Settings>>([
  { norm: "post", positions: "sinusoidal", encoderLayers: 1, decoderLayers: 2 },
  { norm: "post", positions: "learned", encoderLayers: 2, decoderLayers: 1 },
  { norm: "pre", positions: "learned", encoderLayers: 1, decoderLayers: 2 },
  { ssru: true, norm: "pre", biases: false },
  { ...MARIAN, encoderLayers: 1, decoderLayers: 1 },
  ...Object.values(ARCHITECTURES).map((architecture) => ({ ...architecture, decoderLayers: 2 })),
])("has gradients that agree with finite differences, under dropout: %o", (changes) => {
  const learner = toyLearner({ ...changes, ...DROPOUT });
  const { backend, model, layout, buffers } = learner;
  const examples = randomExamples(1, 3, 5);
  const arena = new Arena(backend);
  const run = (gradientScale?: number): { pass: Pass; loss: number } => {
    arena.reset();
    const pass = new Pass(arena, 7);
    const losses = Array.from(
      read(backend, teacherForcedLosses(model, pass, examples, { smoothing: 0.1, gradientScale })),
    );
    return { pass, loss: losses.reduce((sum, loss, i) => (i % 2 === 0 ? sum + loss : sum), 0) };
  };
  run(1).pass.backward();
  const [weights, gradients] = [byName(learner, buffers.weights), byName(learner, buffers.gradients)];

  // One random direction for each parameter tests all of its elements at once.
  const random = new Random(3);
  for (const slot of layout.slots.filter(({ name }) => name !== "output.bias")) {
    const direction = normals(random, slot.count);
    const move = (offset: number): void => {
      const moved = weights[slot.name].map((weight, i) => weight + offset * direction[i]);
      write(backend, viewOf(buffers.weights, slot), moved);
    };
    const slope = slopeOf((offset) => {
      move(offset);
      return run().loss;
    });
    move(0);
    const predicted = gradients[slot.name].reduce((sum, gradient, i) => sum + gradient * direction[i], 0);
    expect(predicted, slot.name).not.toBe(0);
    expect(predicted, slot.name).toBeCloseTo(slope, 6);
  }
});

describe.each(NORMS)("with %s-norm", (norm) => {
  it("lets a target token change every later position's logits, and no others", () => {
    const { model } = toyLearner({ norm });
    const random = new Random(1);
    const [source, target] = [randomSentence(random, 4), randomSentence(random, 6)];
    const before = logitsOf(model, [{ source, target }]);
    for (const [changed, token] of target.entries()) {
      const after = logitsOf(model, [{ source, target: target.with(changed, (token + 1) % TOY.vocabSize) }]);
      const differs = after.map((row, position) => String(row) !== String(before[position]));
      expect(differs).toEqual(after.map((_, position) => position > changed));
    }
  });

  describe.each(variants)("on $name", ({ open }) => {
    it("gives a sentence the same logits alone as in a batch", async () => {
      const { model } = toyLearner({ norm }, forThisTest(await open(1)));
      const examples = randomExamples(1, 9, 30);
      expect(logitsOf(model, examples)).toEqual(examples.flatMap((example) => logitsOf(model, [example])));
    });

    it("has the reference's gradients, under dropout", async () => {
      const gradientsOn = async (backend: Backend) => {
        const learner = toyLearner({ norm, positions: "learned", ...DROPOUT }, forThisTest(backend));
        await learner.addGradients(randomExamples(1, 6, 20), 1);
        return byName(learner, learner.buffers.gradients);
      };
      expectAllClose(await gradientsOn(await open(1)), await gradientsOn(createReferenceBackend()), 1e-5);
    });
  });
});
