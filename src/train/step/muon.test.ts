import { expect, it } from "vitest";
import { cpuVariants } from "../../../test/support/backends.ts";
import { byName, expectAllClose, forThisTest, randomExamples, TOY, toyLearner } from "../../../test/support/models.ts";
import { allocateMatrix, read, write } from "../../backends/backend.ts";
import { viewOf } from "../../model/layout.ts";
import { Optimizer } from "./optimizer.ts";

const variants = await cpuVariants();
const MUON = { optimizer: "muon", clipNorm: 1 } as const;
const RATE = 0.01;

/** How one matrix moves, in units of an update's singular value, for each of these gradients in turn. */
function movesOf(name, gradients) {
  const { backend, layout, buffers } = toyLearner();
  const slot = layout.slots.find((each) => each.name === name);
  const [rows, columns] = slot.shape;
  const optimizer = new Optimizer(backend, layout, buffers, { ...TOY, ...MUON });
  return gradients.map((gradientAt, i) => {
    const before = read(backend, viewOf(buffers.weights, slot));
    const numbers = Array.from(before, (_, at) => gradientAt(Math.floor(at / columns), at % columns));
    write(backend, viewOf(buffers.gradients, slot), numbers);
    optimizer.update(i + 1, RATE, allocateMatrix(backend, 1, 1));
    expect(read(backend, buffers.gradients).every((x) => x === 0)).toBe(true);
    const after = read(backend, viewOf(buffers.weights, slot));
    const unit = 0.2 * RATE * Math.sqrt(Math.max(rows, columns));
    return (row, column) => (before[row * columns + column] - after[row * columns + column]) / unit;
  });
}

it.each(["inner", "outer"])("moves the %s matrix about equally along strong and weak directions", (which) => {
  // Row r holds one number, in column r + 1. So the numbers' magnitudes are the singular values.
  const values = [300, -100, 30, -10, 3, -1];
  const gradientAt = (row, column) => (column === row + 1 ? (values[row] ?? 0) : 0);
  const [move] = movesOf(`encoder.layers.1.feedForward.${which}.weight`, [gradientAt]);
  for (let row = 0; row < 10; row++) {
    for (let column = 0; column < 10; column++) {
      const sign = Math.sign(gradientAt(row, column));
      expect(Math.abs(move(row, column) - 0.94 * sign)).toBeLessThanOrEqual(0.27 * Math.abs(sign));
    }
  }
});

it("keeps its momentum through a gradient that is not finite, which moves nothing", () => {
  const only = (value) => (row, column) => (row + column === 0 ? value : 0);
  const moves = movesOf("decoder.layers.0.cross.memory.weight", [only(1), only(Number.NaN), only(-0.1)]);
  expect(moves.map((move) => Math.round(move(0, 0)))).toEqual([1, 0, 1]);
});

it.each(variants)("leaves a matrix whose momentum has all but faded where it is, on $name", async ({ open }) => {
  const { backend, layout, buffers } = toyLearner({}, forThisTest(await open(1)));
  const slot = layout.slots.find(({ role }) => role === "weight");
  const before = read(backend, buffers.weights);
  // In float32, only the first one's square is above 0.
  const faded = Array.from({ length: slot.count }, (_, i) => (i === 0 ? 1.3e-19 : 1.1e-19));
  write(backend, viewOf(buffers.mean, slot), faded);
  new Optimizer(backend, layout, buffers, { ...TOY, ...MUON }).update(1, RATE, allocateMatrix(backend, 1, 1));
  expect(read(backend, buffers.weights)).toEqual(before);
});

async function weightsAfter(steps, changes, backend?) {
  // A large epsilon keeps Adam from blowing up the rounding of gradients that are 0.
  const learner = toyLearner({ adamEpsilon: 1e-3, ...changes }, backend);
  for (let step = 1; step <= steps; step++) await learner.step(randomExamples(step, 8), step, RATE);
  return byName(learner, learner.buffers.weights);
}

it("leaves the embedding, the gains and the biases to Adam", async () => {
  const [adam, muon] = [await weightsAfter(1, { clipNorm: 1 }), await weightsAfter(1, MUON)];
  const differing = Object.keys(adam).filter((name) => adam[name].some((x, i) => x !== muon[name][i]));
  expect(differing).toEqual(Object.keys(adam).filter((name) => name.endsWith(".weight")));
});

it.each(variants)("agrees with the reference on $name", async ({ open }) => {
  expectAllClose(await weightsAfter(2, MUON, forThisTest(await open(2))), await weightsAfter(2, MUON), 1e-4);
});
