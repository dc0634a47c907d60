import { describe, expect, it } from "vitest";
import { cpuVariants } from "../../test/support/backends.ts";
import {
  byName,
  expectAllClose,
  forThisTest,
  MARIAN,
  normals,
  randomExamples,
  toyLearner,
} from "../../test/support/models.ts";
import { allocateMatrix, read, write } from "../backends/backend.ts";
import { columnsOf } from "../backends/matrix.ts";
import { createReferenceBackend } from "../backends/reference/backend.ts";
import { Random } from "../random.ts";
import { Muon } from "./muon.ts";

const variants = await cpuVariants();
const batch = randomExamples(1, 8);
const RATE = 0.01;

async function stepOf(changes, backend?) {
  const learner = toyLearner(changes, backend);
  const before = byName(learner, learner.buffers.weights);
  await learner.step(batch, 1, RATE);
  return { learner, before, after: byName(learner, learner.buffers.weights) };
}

it("decays the matrices and embeddings, and nothing else", async () => {
  const [plain, decayed] = [await stepOf(MARIAN), await stepOf({ ...MARIAN, weightDecay: 5 })];
  const expected = Object.entries(plain.after).map(([name, numbers]) => {
    const lost = /(weight|embedding)$/i.test(name) ? 1 - Math.exp(-5 * RATE) : 0;
    return [name, numbers.map((n, i) => n - lost * plain.before[name][i])];
  });
  expectAllClose(decayed.after, Object.fromEntries(expected), 1e-12);
});

describe("Muon", () => {
  it.each([
    [3, 8],
    [8, 3],
  ])("keeps the singular vectors of a %d by %d momentum, and evens out its singular values", (rows, columns) => {
    const orthonormal = (length: number, seed: number): number[][] => {
      const normal = normals(new Random(seed), length);
      const squared = Math.hypot(...normal) ** 2;
      // Rows of a Householder reflection.
      return [0, 1, 2].map((k) => normal.map((n, i) => Number(i === k) - (2 * n * normal[k]) / squared));
    };
    const [left, right, values] = [orthonormal(rows, 1), orthonormal(columns, 2), [7, 0.4, 0.03]];
    const matrixOf = (scales: number[]): number[] =>
      Array.from({ length: rows * columns }, (_, i) =>
        scales.reduce((sum, scale, k) => sum + scale * left[k][Math.floor(i / columns)] * right[k][i % columns], 0),
      );
    const backend = createReferenceBackend();
    const [weights, momentum] = [0, 1].map(() => allocateMatrix(backend, rows, columns));
    backend.kernels.fill(weights, 0);
    write(backend, momentum, matrixOf(values));
    new Muon(backend, rows * columns).update(weights, momentum, Math.hypot(...values), RATE);

    const moved = [...read(backend, weights)].map((n) => n / (-RATE * 0.2 * Math.sqrt(8)));
    const along = values.map((_, k) =>
      matrixOf(values.map((_, j) => Number(j === k))).reduce((sum, n, i) => sum + n * moved[i], 0),
    );
    for (const value of along) expect(Math.abs(value - 1)).toBeLessThan(0.32);
    expectAllClose({ moved }, { moved: matrixOf(along) }, 1e-9);
  });

  it("moves the layers' matrices, and leaves the rest and the moments to Adam", async () => {
    const [adam, muon] = [await stepOf({}), await stepOf({ muon: true })];
    for (const { name, role } of adam.learner.layout.slots) {
      if (role !== "weight") expect(muon.after[name]).toEqual(adam.after[name]);
      else for (const other of [adam.after, muon.before]) expect(muon.after[name]).not.toEqual(other[name]);
    }
    for (const buffer of ["mean", "variance", "gradients"]) {
      const [own, adams] = [muon, adam].map(({ learner }) => byName(learner, learner.buffers[buffer]));
      expect(own).toEqual(adams);
    }
  });

  it("does not go on along its momentum when the gradient is not finite", async () => {
    const { learner, after } = await stepOf({ muon: true });
    write(learner.backend, columnsOf(learner.buffers.gradients, 5, 1), [Number.NaN]);
    await learner.step(batch, 2, RATE);
    expect(byName(learner, learner.buffers.weights)).toEqual(after);
  });

  it.each(variants)("agrees with the reference on $name, with weight decay", async ({ open }) => {
    // A large epsilon keeps Adam from blowing up the rounding of gradients that are 0.
    const changes = { muon: true, weightDecay: 5, adamEpsilon: 1e-3 };
    expectAllClose((await stepOf(changes, forThisTest(await open(1)))).after, (await stepOf(changes)).after, 1e-4);
  });
});
