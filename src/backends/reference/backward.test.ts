/** Each backward kernel against central differences of its forward kernel. */
import { expect, it } from "vitest";
import { referenceBench } from "../../../test/support/reference.ts";
import { Random } from "../../base/random.ts";
import { write } from "../backend.ts";
import { NO_DROPOUT } from "../kernels.ts";
import type { Matrix } from "../matrix.ts";

const { backend, kernels, matrix, indices, blank, numbersOf } = referenceBench();
const random = new Random(7);
const STEP = 1e-5;
const DROPOUTS = [NO_DROPOUT, { rate: 0.4, key: 5 }];

function noise(rows: number, columns: number): Matrix {
  return matrix(...Array.from({ length: rows }, () => Array.from({ length: columns }, () => random.normal())));
}

/** sum(output * gradient): a loss whose gradient at the output is the one given. */
function weighted(output: Matrix, gradient: Matrix): number {
  const weights = numbersOf(gradient);
  return numbersOf(output).reduce((sum, value, i) => sum + value * weights[i], 0);
}

/** The gradient of a parameter is added to, so it starts from a number other than 0. */
const EARLIER = 3;

function earlierGradient({ rows, columns }: Matrix): Matrix {
  const gradient = blank(rows, columns);
  kernels.fill(gradient, EARLIER);
  return gradient;
}

function expectGradient(loss: () => number, input: Matrix, gradient: Matrix, earlier = 0) {
  const numbers = numbersOf(input);
  const lossWith = (i: number, change: number) => {
    write(backend, input, numbers.with(i, numbers[i] + change));
    return loss();
  };
  const slopes = numbers.map((_, i) => (lossWith(i, STEP) - lossWith(i, -STEP)) / (2 * STEP));
  write(backend, input, numbers);
  expect(Math.max(...slopes.map(Math.abs))).toBeGreaterThan(0.01);
  expect(numbersOf(gradient)).toEqual(slopes.map((slope) => expect.closeTo(earlier + slope, 7)));
}

it("a linear layer with ReLU: reluBackward, addColumnSums and the transposed products", () => {
  const [x, weights, bias, out, outGradient] = [noise(4, 3), noise(3, 5), noise(1, 5), blank(4, 5), noise(4, 5)];
  const loss = () => {
    kernels.multiply({ a: x, b: weights, bias, activation: "relu", out });
    return weighted(out, outGradient);
  };
  loss();
  const [gradient, xGradient] = [blank(4, 5), blank(4, 3)];
  const [weightGradient, biasGradient] = [weights, bias].map(earlierGradient);
  kernels.blend(gradient, 0, outGradient, 1);
  kernels.reluBackward(gradient, out);
  kernels.multiply({ a: gradient, b: weights, transposeB: true, out: xGradient });
  kernels.multiply({ a: x, transposeA: true, b: gradient, out: weightGradient, accumulate: true });
  kernels.addColumnSums(biasGradient, gradient);

  expectGradient(loss, x, xGradient);
  expectGradient(loss, weights, weightGradient, EARLIER);
  expectGradient(loss, bias, biasGradient, EARLIER);
});

it.each(DROPOUTS)("embedBackward, dropout $rate", (dropout) => {
  const embedding = { tokens: indices([2], [-1], [2], [0]), positions: indices([0], [1], [2], [0]), scale: 2, dropout };
  const [table, positionTable, out, outGradient] = [noise(3, 5), noise(4, 5), blank(4, 5), noise(4, 5)];
  const loss = () => {
    kernels.embed(embedding, table, positionTable, out);
    return weighted(out, outGradient);
  };
  const [tableGradient, positionGradient] = [table, positionTable].map(earlierGradient);
  kernels.embedBackward(embedding, outGradient, tableGradient, positionGradient);

  expectGradient(loss, table, tableGradient, EARLIER);
  expectGradient(loss, positionTable, positionGradient, EARLIER);
});

it.each(DROPOUTS.flatMap((dropout) => [false, true].map((sumIsUsed) => ({ dropout, sumIsUsed }))))(
  "addNormBackward, dropout $dropout.rate, the sum used too: $sumIsUsed",
  ({ dropout, sumIsUsed }) => {
    const inputs = { residual: noise(3, 5), branch: noise(3, 5), gain: noise(1, 5), bias: noise(1, 5) };
    const norm = { ...inputs, dropout, epsilon: 0.1, sum: blank(3, 5), normed: blank(3, 5), statistics: blank(3, 2) };
    const normedGradient = noise(3, 5);
    const sumGradient = sumIsUsed ? noise(3, 5) : undefined;
    const loss = () => {
      kernels.addNorm(norm);
      return weighted(norm.normed, normedGradient) + (sumGradient ? weighted(norm.sum, sumGradient) : 0);
    };
    loss();
    const [residualGradient, branchGradient] = [blank(3, 5), blank(3, 5)];
    const [gainGradient, biasGradient] = [norm.gain, norm.bias].map(earlierGradient);
    const gradients = { normedGradient, sumGradient, residualGradient, branchGradient, gainGradient, biasGradient };
    kernels.addNormBackward({ ...norm, ...gradients });

    expectGradient(loss, norm.residual, residualGradient);
    expectGradient(loss, norm.branch, branchGradient);
    expectGradient(loss, norm.gain, gainGradient, EARLIER);
    expectGradient(loss, norm.bias, biasGradient, EARLIER);
  },
);

it.each(DROPOUTS.flatMap((dropout) => [false, true].map((causal) => ({ dropout, causal }))))(
  "attendBackward, dropout $dropout.rate, causal: $causal",
  ({ dropout, causal }) => {
    const spans = causal ? indices([0, 4, 0, 4], [4, 2, 4, 2]) : indices([0, 4, 0, 3], [4, 2, 3, 4]);
    const keyRows = causal ? 6 : 7;
    const heads = { heads: 2, queries: noise(6, 6), keys: noise(keyRows, 6), values: noise(keyRows, 4) };
    const attention = { ...heads, spans, causal, dropout, out: blank(6, 4), logSumExp: blank(6, 2) };
    const outGradient = noise(6, 4);
    const loss = () => {
      kernels.attend(attention);
      return weighted(attention.out, outGradient);
    };
    loss();
    const [queryGradient, keyGradient, valueGradient] = [blank(6, 6), blank(keyRows, 6), blank(keyRows, 4)];
    kernels.attendBackward({ ...attention, outGradient, queryGradient, keyGradient, valueGradient });

    expectGradient(loss, heads.queries, queryGradient);
    expectGradient(loss, heads.keys, keyGradient);
    expectGradient(loss, heads.values, valueGradient);
  },
);

it("ssruBackward", () => {
  const gates = { x: noise(7, 5), forget: noise(7, 5), bias: noise(1, 5) };
  const scan = {
    ...gates,
    positions: indices([0], [1], [2], [3], [0], [0], [1]),
    cells: blank(7, 5),
    out: blank(7, 5),
  };
  const outGradient = noise(7, 5);
  const loss = () => {
    kernels.ssruScan(scan);
    return weighted(scan.out, outGradient);
  };
  loss();
  const [xGradient, forgetGradient, biasGradient] = [blank(7, 5), blank(7, 5), earlierGradient(gates.bias)];
  kernels.ssruBackward({ ...scan, outGradient, xGradient, forgetGradient });
  kernels.addColumnSums(biasGradient, forgetGradient);

  expectGradient(loss, gates.x, xGradient);
  expectGradient(loss, gates.forget, forgetGradient);
  expectGradient(loss, gates.bias, biasGradient, EARLIER);
});

it.each([0, 0.1])("crossEntropy's gradient, smoothing %d", (smoothing) => {
  const [logits, gradient, losses] = [noise(2, 5), blank(2, 5), blank(2, 2)];
  const rest = { targets: indices([4], [1]), smoothing, losses };
  const halfOfSmoothed = matrix([0.5, 0], [0.5, 0]);
  const loss = () => {
    kernels.crossEntropy({ ...rest, logits });
    return weighted(losses, halfOfSmoothed);
  };
  kernels.blend(gradient, 0, logits, 1);
  kernels.crossEntropy({ ...rest, logits: gradient, gradientScale: 0.5 });

  expectGradient(loss, logits, gradient);
});
