import { casesOf, crossed } from "../harness.ts";
import { WIDTHS } from "./shapes.ts";

interface Options {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly transposeA?: boolean;
  readonly transposeB?: boolean;
  readonly bias?: boolean;
  readonly relu?: boolean;
  readonly accumulate?: boolean;
}

const TRANSPOSITIONS = [{}, { transposeA: true }, { transposeB: true }];
const ENDINGS = [{}, { bias: true }, { relu: true }, { bias: true, relu: true }, { accumulate: true }];

const sized = (sizes: number[][]) => sizes.map(([m, n, k]) => ({ m, n, k }));

/** With every ending. A bias and ReLU must wait for the last block of k, and be applied once. */
const WITH_EVERY_ENDING = sized([
  [1, 1, 1],
  [3, 5, 7],
  [8, 64, 16],
  [9, 65, 17],
  [5, 19, 1100],
  [3, 1100, 5],
]);

/** With one ending each, in turn. */
const WITH_ONE_ENDING = sized([
  // Every number of rows that a tile can have left over, and every edge of a vector.
  ...WIDTHS.map((n, i) => [1 + i, n, WIDTHS[(i + 7) % WIDTHS.length]]),
  ...[24, 48, 80, 96, 112, 128].map((n, i) => [1 + 2 * i, n, 11]),
  // The edges of the cache blocks.
  ...[255, 256, 257, 384, 385, 511, 512, 513].flatMap((size) => [
    [7, 17, size],
    [7, size, 9],
  ]),
  [1, 528, 130],
  [1031, 7, 5],
  [301, 32, 3],
  [9, 530, 520],
  // Split among threads by rows, by columns, and either way.
  [403, 21, 50],
  [4, 700, 100],
  [97, 131, 67],
  [128, 128, 64],
  [70, 40, 600],
]);

export const multiply = casesOf<Options>(
  [
    ...crossed(crossed(WITH_EVERY_ENDING, TRANSPOSITIONS), ENDINGS),
    ...crossed(WITH_ONE_ENDING, TRANSPOSITIONS).map((options, i) => ({ ...options, ...ENDINGS[i % ENDINGS.length] })),
  ],
  (stage, { m, n, k, transposeA, transposeB, bias, relu, accumulate }) => {
    // The terms sum to about sqrt(k), and a long running sum gathers more roundings.
    const accuracy = { scale: Math.sqrt(k), tolerance: k > 100 ? 3e-6 : 1e-6 };
    stage.kernels.multiply({
      a: transposeA ? stage.input("a", k, m) : stage.input("a", m, k),
      transposeA,
      b: transposeB ? stage.input("b", n, k) : stage.input("b", k, n),
      transposeB,
      out: accumulate ? stage.updated("out", m, n, accuracy) : stage.output("out", m, n, accuracy),
      accumulate,
      bias: bias ? stage.input("bias", 1, n) : undefined,
      activation: relu ? "relu" : "none",
    });
  },
);
