import { expect, it } from "vitest";
import { cpuVariants } from "../../../test/support/backends.ts";
import {
  byName,
  expectAllClose,
  forThisTest,
  MARIAN,
  randomExamples,
  TOY,
  toyLearner,
} from "../../../test/support/models.ts";
import { allocateMatrix, read } from "../../backends/backend.ts";
import { Optimizer } from "./optimizer.ts";

const variants = await cpuVariants();
const batch = randomExamples(1, 8);
const RATE = 0.01;

async function stepOf(changes, backend?) {
  const learner = toyLearner(changes, backend);
  const before = byName(learner, learner.buffers.weights);
  await learner.step(batch, 1, RATE);
  return { before, after: byName(learner, learner.buffers.weights) };
}

it("decays the matrices and embeddings, and nothing else", async () => {
  const [plain, decayed] = [await stepOf(MARIAN), await stepOf({ ...MARIAN, weightDecay: 5 })];
  const expected = Object.entries(plain.after).map(([name, numbers]) => {
    const lost = /(weight|embedding)$/i.test(name) ? 1 - Math.exp(-5 * RATE) : 0;
    return [name, numbers.map((n, i) => n - lost * plain.before[name][i])];
  });
  expectAllClose(decayed.after, Object.fromEntries(expected), 1e-12);
});

it.each(variants)("agrees with the reference on $name, with weight decay", async ({ open }) => {
  // A large epsilon keeps Adam from blowing up the rounding of gradients that are 0.
  const changes = { weightDecay: 5, adamEpsilon: 1e-3 };
  expectAllClose((await stepOf(changes, forThisTest(await open(1)))).after, (await stepOf(changes)).after, 1e-4);
});

it("updates a buffer a stretch at a time as it does whole", async () => {
  const [whole, inStretches] = await Promise.all(
    [Infinity, 100].map(async (longest) => {
      const learner = toyLearner();
      const { backend, layout, buffers } = learner;
      await learner.addGradients(batch, 1);
      const norm = allocateMatrix(backend, 1, 1);
      new Optimizer(
        backend,
        layout,
        buffers,
        { ...TOY, clipNorm: 0.01 },
        Math.min(longest, buffers.mean.columns),
      ).update(1, RATE, norm);
      return { norm: read(backend, norm)[0], means: byName(learner, buffers.mean) };
    }),
  );
  expect(inStretches.norm).toBeCloseTo(whole.norm, 10);
  expectAllClose(inStretches.means, whole.means, 1e-15);
});
