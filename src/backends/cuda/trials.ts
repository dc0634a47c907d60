/** One call of every kernel, in the builds that base-size models use, on seeded numbers that any device holds exactly. */
import { Random } from "../../base/random.ts";
import { allocateMatrix, type Backend, write } from "../backend.ts";
import { CURVES, type Heads } from "../kernels.ts";
import { columnsOf, type ElementType, type Indices, type Matrix } from "../matrix.ts";

/** Two sentences, of less and of more than a tile of attention. */
const SPANS = [0, 3, 0, 3, 3, 18, 3, 18];
const ROWS = 21;
const WIDTH = 512;
const VOCABULARY = 40;
const dropout = { rate: 0.25, key: 7 };

/** Makes matrices on a device, and remembers them. All hold numbers, so a result that is not written shows. */
export class Bench {
  readonly matrices: Matrix[] = [];
  private readonly random = new Random(1);

  constructor(readonly backend: Backend) {}

  working(rows = ROWS, columns = WIDTH): Matrix {
    return this.holding(rows, columns, this.backend.working, () => this.random.below(256) / 128 - 1);
  }

  real(rows: number, columns: number, least = -1): Matrix {
    return this.holding(rows, columns, this.backend.real, () => this.random.below(256) / 128 + least);
  }

  indices(rows: number, columns: number, numberAt: (i: number) => number): Indices {
    const values = Int32Array.from({ length: rows * columns }, (_, i) => numberAt(i));
    return { ...this.holding(rows, columns, "int32", numberAt), values };
  }

  private holding(rows: number, columns: number, type: ElementType, numberAt: (i: number) => number): Matrix {
    const matrix = allocateMatrix(this.backend, rows, columns, type);
    const numbers = new Float64Array(rows * columns).map((_, i) => numberAt(i));
    write(this.backend, matrix, numbers);
    this.matrices.push(matrix);
    return matrix;
  }
}

/** Makes its matrices, and returns the calls. Those may be made again. */
export type Trial = (bench: Bench, kernels: Backend["kernels"]) => () => void;

const products: Trial = (bench, kernels) => {
  const [x, weights, bias] = [bench.working(), bench.working(VOCABULARY), bench.working(1, VOCABULARY)];
  const [y, dy, dx] = [bench.working(ROWS, VOCABULARY), bench.working(ROWS, VOCABULARY), bench.working()];
  const [logits, weightGradient] = [bench.real(ROWS, VOCABULARY), bench.real(VOCABULARY, WIDTH)];
  return () => {
    kernels.multiply({ a: x, b: weights, transposeB: true, bias, activation: "relu", out: y });
    kernels.multiply({ a: x, b: weights, transposeB: true, out: logits });
    kernels.multiply({ a: dy, b: weights, out: dx });
    kernels.multiply({ a: dy, transposeA: true, b: x, out: weightGradient, accumulate: true });
  };
};

const elements: Trial = (bench, kernels) => {
  const [x, weights, copy, gradient] = [bench.working(), bench.real(ROWS, WIDTH), bench.working(), bench.working()];
  const sums = bench.real(1, WIDTH);
  const [reversed, rows] = [bench.working(), bench.indices(ROWS, 1, (i) => ROWS - 1 - i)];
  return () => {
    kernels.scatterRows(reversed, rows, x);
    kernels.blend(copy, 0, weights, 1);
    kernels.reluBackward(gradient, x);
    kernels.addColumnSums(sums, x);
  };
};

const activations: Trial = (bench, kernels) => {
  const matrices = CURVES.map(() => Array.from({ length: 5 }, () => bench.working(1)));
  return () => {
    for (const [i, [x, factor, out, xGradient, factorGradient]] of matrices.entries()) {
      kernels.activate({ curve: CURVES[i], x, factor }, out);
      kernels.activateBackward({ curve: CURVES[i], x, factor, outGradient: out, xGradient, factorGradient });
    }
  };
};

const embeddings: Trial = (bench, kernels) => {
  const [tokens, positions] = [bench.indices(ROWS, 1, (i) => (i % 5) - 1), bench.indices(ROWS, 1, (i) => i % 4)];
  const [table, positionTable, tableGradient] = Array.from({ length: 3 }, () => bench.real(4, WIDTH));
  const [embedding, out] = [{ tokens, positions, scale: 2, dropout }, bench.working()];
  return () => {
    kernels.embed(embedding, table, positionTable, out);
    kernels.embedBackward(embedding, out, tableGradient);
  };
};

const norms =
  (rms: boolean): Trial =>
  (bench, kernels) => {
    const [residual, branch, sum, normed, ...gradients] = Array.from({ length: 7 }, () => bench.working());
    const [normedGradient, residualGradient, branchGradient] = gradients;
    const [gain, gainGradient, bias, biasGradient] = Array.from({ length: rms ? 2 : 4 }, () => bench.real(1, WIDTH));
    const norm = { sum, gain, rms, dropout, statistics: bench.real(ROWS, 2) };
    return () => {
      kernels.addNorm({ ...norm, residual, branch, bias, normed, epsilon: 1e-5 });
      kernels.addNormBackward({
        ...norm,
        normedGradient,
        residualGradient,
        branchGradient,
        gainGradient,
        biasGradient,
      });
    };
  };

const attention =
  (isBiased: boolean): Trial =>
  (bench, kernels) => {
    const [queries, keys, values, out, cached, ...gradients] = Array.from({ length: 9 }, () =>
      bench.working(ROWS, 128),
    );
    const [outGradient, queryGradient, keyGradient, valueGradient] = gradients;
    const distanceBias = isBiased ? { table: bench.real(5, 2), buckets: bench.indices(1, 7, (i) => i % 5) } : undefined;
    const heads: Heads = { heads: 2, queries, keys, values, scale: 0.5, distanceBias };
    const spans = bench.indices(2, 4, (i) => SPANS[i]);
    const forward = { ...heads, spans, causal: !isBiased, dropout, out, logSumExp: bench.real(ROWS, 2) };
    const biasShares = distanceBias && bench.real(ROWS, 5 * 2);
    const keyRows = bench.indices(2 * ROWS, 1, (i) => (2 * i) % ROWS);
    const lists = bench.indices(ROWS, 2, (i) => (i % 2 === 0 ? i / 2 : 1 + (i % 5)));
    return () => {
      kernels.attend(forward);
      kernels.attendBackward({ ...forward, outGradient, queryGradient, keyGradient, valueGradient, biasShares });
      kernels.attendCache({ ...heads, keyRows, lists, out: cached });
    };
  };

const ssru: Trial = (bench, kernels) => {
  const [x, forget, out, stepped, ...gradients] = Array.from({ length: 7 }, () => bench.working(ROWS, 128));
  const [outGradient, xGradient, forgetGradient] = gradients;
  // The backward pass has cells of its own: one that a device rounds to the other side of 0 would have another slope.
  const [cells, before, after] = Array.from({ length: 3 }, () => bench.real(ROWS, 128));
  const [positions, parents] = [bench.indices(ROWS, 1, (i) => i % 9), bench.indices(ROWS, 1, (i) => (i % 5) - 1)];
  const gates = { x, forget, bias: bench.real(1, 128) };
  return () => {
    kernels.ssruScan({ ...gates, positions, cells, out });
    kernels.ssruBackward({ ...gates, positions, cells: before, outGradient, xGradient, forgetGradient });
    kernels.ssruStep({ ...gates, before, parents, cells: after, out: stepped });
  };
};

const loss: Trial = (bench, kernels) => {
  const [logits, losses] = [bench.working(ROWS, VOCABULARY), bench.real(ROWS, 2)];
  const targets = bench.indices(ROWS, 1, (i) => i - 1);
  return () => kernels.crossEntropy({ logits, targets, losses, smoothing: 0.1, gradientScale: 1 });
};

const ranking: Trial = (bench, kernels) => {
  const [logits, bans, logProbabilities] = [
    bench.real(ROWS, VOCABULARY),
    bench.real(1, VOCABULARY),
    bench.real(ROWS, 8),
  ];
  const tokens = bench.indices(ROWS, 8, () => 0);
  return () => {
    kernels.fill(bans, 0);
    kernels.fill(columnsOf(bans, 0, 8), -Infinity);
    kernels.topTokens({ logits, bans, tokens, logProbabilities });
    kernels.fill(bans, 1); // infinities cannot be compared
  };
};

const update: Trial = (bench, kernels) => {
  const [weights, gradients, mean, variance] = [-1, -1, -1, 1].map((least) => bench.real(1, WIDTH, least));
  const [buffers, squaredNorm] = [{ weights, gradients, mean, variance }, bench.real(1, 1)];
  return () => {
    kernels.blend(gradients, 0, weights, 1);
    kernels.sumOfSquares(squaredNorm, gradients);
    kernels.adam({ ...buffers, squaredNorm, clipNorm: 8, rate: 0.25, beta1: 0.5, beta2: 0.5, epsilon: 1e-9, step: 2 });
  };
};

/** By a name for people. */
export const TRIALS: Readonly<Record<string, Trial>> = {
  "matrix products": products,
  "copies and sums": elements,
  activations,
  embeddings,
  LayerNorm: norms(false),
  "RMS norm": norms(true),
  attention: attention(false),
  "attention by distance": attention(true),
  "the SSRU": ssru,
  "the loss": loss,
  "the likeliest tokens": ranking,
  Adam: update,
};
