/** Values small enough to work out on paper. Logits are logarithms of whole numbers, so softmax gives fractions. */
import { describe, expect, it } from "vitest";
import { referenceBench } from "../../../test/support/reference.ts";
import { NO_DROPOUT } from "../kernels.ts";
import type { Matrix } from "../matrix.ts";
import { dropoutFactor } from "./dropout.ts";

const { kernels, matrix, indices, blank, numbersOf } = referenceBench();
const { log, sqrt } = Math;

function expectRows(actual: Matrix, ...rows: number[][]) {
  expect(numbersOf(actual)).toEqual(rows.flat().map((value) => expect.closeTo(value, 10)));
}

it("fills, blends and sums", () => {
  const out = blank(1, 2);
  kernels.blend(out, 0, matrix([1, 2]), 3);
  expectRows(out, [3, 6]);
  kernels.blend(out, 2, matrix([1, 2]), -1);
  expectRows(out, [5, 10]);
  kernels.fill(out, 1);
  kernels.addColumnSums(out, matrix([1, 2], [10, 20]));
  expectRows(out, [12, 23]);
  const total = blank(1, 1);
  kernels.sumOfSquares(total, matrix([3, -4]));
  expectRows(total, [25]);
});

describe("multiply", () => {
  const a = matrix([1, 2, 3], [4, 5, 6]);
  const b = matrix([1, 0], [0, 1], [2, -1]);

  it.each([
    { a, b },
    { a: matrix([1, 4], [2, 5], [3, 6]), transposeA: true, b },
    { a, b: matrix([1, 0, 2], [0, 1, -1]), transposeB: true },
  ])("gives the same product however the factors are held (%#)", (factors) => {
    const out = blank(2, 2);
    kernels.multiply({ ...factors, out });
    expectRows(out, [7, -1], [16, -1]);
    kernels.multiply({ ...factors, out, accumulate: true });
    expectRows(out, [14, -2], [32, -2]);
  });

  it("adds the bias before ReLU", () => {
    const out = blank(2, 2);
    kernels.multiply({ a, b, out, bias: matrix([-10, 3]), activation: "relu" });
    expectRows(out, [0, 2], [6, 2]);
  });
});

describe("dropout", () => {
  const maskOf = (key: number, row: number) =>
    Array.from({ length: 20_000 }, (_, column) => dropoutFactor({ rate: 0.2, key }, row, column));
  const shareOf = (flags: boolean[]) => flags.filter(Boolean).length / flags.length;

  it("drops its share and scales up the rest", () => {
    expect(new Set(maskOf(1, 0))).toEqual(new Set([0, 1.25]));
    expect(shareOf(maskOf(1, 0).map((factor) => factor === 0))).toBeCloseTo(0.2, 1.7);
  });

  it("draws afresh for another row or key", () => {
    const mask = maskOf(1, 0);
    for (const other of [maskOf(1, 1), maskOf(2, 0)]) {
      expect(shareOf(mask.map((factor, i) => factor === 0 && other[i] === 0))).toBeCloseTo(0.2 * 0.2, 2);
    }
  });
});

it("embeds scaled tokens plus positions, with nothing for token -1", () => {
  const out = blank(2, 2);
  const embedding = { tokens: indices([1], [-1]), positions: indices([0], [1]), scale: 10, dropout: NO_DROPOUT };
  kernels.embed(embedding, matrix([1, 2], [3, 4]), matrix([0.1, 0.2], [0.3, 0.4]), out);
  expectRows(out, [30.1, 40.2], [0.3, 0.4]);
});

it("adds and normalises", () => {
  const [sum, normed, statistics] = [blank(1, 2), blank(1, 2), blank(1, 2)];
  const inputs = { residual: matrix([1, 5]), branch: matrix([1, 3]), gain: matrix([1, 2]), bias: matrix([0, 10]) };
  kernels.addNorm({ ...inputs, dropout: NO_DROPOUT, epsilon: 7, sum, normed, statistics });
  // The mean is 5, and the variance 9, so the divisor is sqrt(9 + 7).
  expectRows(sum, [2, 8]);
  expectRows(statistics, [5, 1 / 4]);
  expectRows(normed, [-3 / 4, 10 + (2 * 3) / 4]);
});

describe("attention", () => {
  // With dK = 4 the scores are halved. Head 0 weighs the two keys 1 : 3, and head 1 weighs them 4 : 1.
  const query = [2, 0, 0, 0, 0, 1, 1, 0];
  const heads = {
    heads: 2,
    queries: matrix(query, query),
    keys: matrix([0, 9, 9, 9, 9, log(4), log(4), 9], [log(3), 9, 9, 9, 9, 0, 0, 9]),
    values: matrix([4, 10], [8, 20]),
  };
  const both = [(4 + 3 * 8) / 4, (4 * 10 + 20) / 5];

  function attend(spans: number[][], causal: boolean) {
    const outputs = { out: blank(2, 2), logSumExp: blank(2, 2) };
    kernels.attend({ ...heads, ...outputs, spans: indices(...spans), causal, dropout: NO_DROPOUT });
    return outputs;
  }

  it("averages the values by the softmax of the scaled scores", () => {
    const { out, logSumExp } = attend([[0, 2, 0, 2]], false);
    expectRows(out, both, both);
    expectRows(logSumExp, [log(4), log(5)], [log(4), log(5)]);
  });

  it("hides later keys when causal", () => {
    expectRows(attend([[0, 2, 0, 2]], true).out, [4, 10], both);
  });

  it("keeps each span to its own keys", () => {
    const first = [0, 1, 1, 1];
    const second = [1, 1, 0, 2];
    expectRows(attend([first, second], false).out, [8, 20], both);
  });

  it("follows each query's history in a cache", () => {
    const out = blank(2, 2);
    kernels.attendCache({ ...heads, keyRows: indices([1], [1], [0]), lists: indices([1, 2], [0, 2]), out });
    expectRows(out, both, [8, 20]);
  });
});

it("gives the smoothed and the plain cross-entropy, and their gradient", () => {
  // p = (1/8, 2/8, 5/8) and q = (0.1, 0.8, 0.1). Adding 1000 changes nothing, unless exp overflows.
  const logits = matrix([1, 2, 5].map((n) => 1000 + log(n)));
  const losses = blank(1, 2);
  kernels.crossEntropy({ logits, targets: indices([1]), smoothing: 0.3, gradientScale: 2, losses });
  expectRows(losses, [0.1 * log(8) + 0.8 * log(4) + 0.1 * log(8 / 5), log(4)]);
  expectRows(logits, [0.05, -1.1, 1.05]);
});

it("ranks the allowed tokens, the lower id first on a tie", () => {
  const [tokens, logProbabilities] = [blank(1, 4, "int32"), blank(1, 4)];
  const logits = matrix([1, 5, 2, 2].map(log));
  kernels.topTokens({ logits, bans: matrix([0, -Infinity, 0, 0]), tokens, logProbabilities });
  expect(numbersOf(tokens)).toEqual([2, 3, 0, -1]);
  expectRows(logProbabilities, [log(0.2), log(0.2), log(0.1), -Infinity]);
});

describe("adam", () => {
  function update(squaredNorm: number, clipNorm: number) {
    const state = { weights: matrix([10]), gradients: matrix([8]), mean: matrix([2]), variance: matrix([4]) };
    const settings = { clipNorm, rate: 3, beta1: 0.5, beta2: 0.75, epsilon: 1, step: 2 };
    kernels.adam({ ...state, ...settings, squaredNorm: matrix([squaredNorm]) });
    return matrix(Object.values(state).flatMap(numbersOf));
  }

  it("clips, averages and corrects for the start at 0", () => {
    // g = 8 * 5 / 10 = 4, so mean = 3 and variance = 7. Corrected, they are 3 / (3/4) = 4 and 7 / (7/16) = 16.
    expectRows(update(100, 5), [10 - (3 * 4) / (4 + 1), 0, 3, 7]);
  });

  it("leaves a gradient below the limit as it is", () => {
    expectRows(update(100, 11), [10 - (3 * (20 / 3)) / (sqrt((19 * 16) / 7) + 1), 0, 5, 19]);
  });

  it.each([Number.NaN, Infinity])("only clears the gradients when their norm is %d", (squaredNorm) => {
    expectRows(update(squaredNorm, 5), [10, 0, 2, 4]);
  });
});
