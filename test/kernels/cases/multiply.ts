import { casesOf, crossed } from "../harness.ts";
import type { Kind } from "../stage.ts";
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
  readonly out?: Kind;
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

/** Weights' gradients and logits to choose from keep the real type, whatever their factors'. So does their bias. */
const WITH_REAL_RESULTS = crossed(
  sized([
    [3, 5, 7],
    [24, 72, 40],
    [64, 32, 1001],
  ]),
  [{}, { accumulate: true }, { bias: true }].map((ending) => ({ out: "real" as const, ...ending })),
);

/** One layer with batch after batch: a GPU keeps its descriptors, and changes only their number of tokens. */
const TOKENS = [33, 40, 37, 7, 33];

export const multiply = casesOf<Options>(
  [
    ...crossed(crossed(WITH_EVERY_ENDING, TRANSPOSITIONS), ENDINGS),
    ...crossed(WITH_ONE_ENDING, TRANSPOSITIONS).map((options, i) => ({ ...options, ...ENDINGS[i % ENDINGS.length] })),
    ...crossed(WITH_REAL_RESULTS, TRANSPOSITIONS),
    ...TOKENS.map((m) => ({ m, n: 48, k: 32, transposeB: true, bias: true })),
    ...TOKENS.map((k) => ({ m: 48, n: 32, k, transposeA: true, accumulate: true, out: "real" as const })),
  ],
  (stage, { m, n, k, transposeA, transposeB, bias, relu, accumulate, out = "working" }) => {
    // The terms sum to about sqrt(k), and a long running sum gathers more roundings.
    const accuracy = { scale: Math.sqrt(k), tolerance: k > 100 ? 3e-6 : 1e-6 };
    // Tensor cores cut their sums short instead of rounding them, so the errors do not cancel.
    if (stage.narrow) accuracy.tolerance += k * 2 ** -25;
    // cuBLASLt does not promise to add the bias before it rounds. The bias is below 5.
    if (stage.narrow && bias && out === "working") Object.assign(accuracy, { tolerance: 2 ** -8, scale: 5 });
    stage.kernels.multiply({
      a: transposeA ? stage.working.input("a", k, m) : stage.working.input("a", m, k),
      transposeA,
      b: transposeB ? stage.working.input("b", n, k) : stage.working.input("b", k, n),
      transposeB,
      out: stage[out][accumulate ? "updated" : "output"]("out", m, n, accuracy),
      accumulate,
      bias: bias ? stage[out].input("bias", 1, n) : undefined,
      activation: relu ? "relu" : "none",
    });
  },
);
