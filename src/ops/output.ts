/** The output layer, which shares its matrix with the embeddings, and the two things that are done with its logits. */
import { read } from "../backends/backend.ts";
import { columnsOf, type FloatType, type Matrix, rowsOf } from "../backends/matrix.ts";
import { addGradient, asFactor, gradientOf, matrixLike, type Parameter, type Tensor } from "./pass.ts";

/** Rows of logits start at multiples of this, whatever the vocabulary's size, as tensor cores need. */
const ROW_ALIGNMENT = 8;

/** Calls `use` with the logits x E^T of a few rows after another. */
function inChunks(x: Tensor, table: Parameter, type: FloatType, use: (logits: Matrix, first: number) => void): void {
  const { pass, value } = x;
  const chunkRows = Math.ceil(value.rows / Math.ceil(value.rows / pass.arena.backend.sizes.logitRows));
  const vocabulary = table.value.rows;
  const room = pass.arena.matrix(chunkRows, Math.ceil(vocabulary / ROW_ALIGNMENT) * ROW_ALIGNMENT, type);
  for (let first = 0; first < value.rows; first += chunkRows) {
    const logits = columnsOf(rowsOf(room, 0, Math.min(chunkRows, value.rows - first)), 0, vocabulary);
    pass.kernels.multiply({ a: rowsOf(value, first, logits.rows), b: asFactor(table), transposeB: true, out: logits });
    use(logits, first);
  }
  pass.arena.release(room);
}

export interface LossOptions {
  readonly smoothing: number;
  /** When given, the gradient of gradientScale * (the sum of the smoothed losses) is started. */
  readonly gradientScale?: number;
}

/**
 * Label-smoothed cross-entropy. Returns [rows, 2]: each token's smoothed loss and its -log p(target).
 * The backward step is done at once, while the logits exist.
 */
export function crossEntropy(x: Tensor, table: Parameter, targets: Int32Array, options: LossOptions): Matrix {
  const { arena, kernels } = x.pass;
  const losses = arena.reals(x.value.rows, 2);
  const dx = options.gradientScale === undefined ? undefined : matrixLike(x);
  inChunks(x, table, arena.backend.working, (logits, first) => {
    const these = (matrix: Matrix): Matrix => rowsOf(matrix, first, logits.rows);
    const chunkTargets = arena.indices(targets.subarray(first, first + logits.rows));
    kernels.crossEntropy({ ...options, logits, targets: chunkTargets, losses: these(losses) });
    if (!dx) return;
    // The logits now hold their own gradient.
    kernels.multiply({ a: logits, b: asFactor(table), out: these(dx) });
    kernels.multiply({ a: logits, transposeA: true, b: these(x.value), out: gradientOf(table), accumulate: true });
  });
  if (dx) addGradient(x, dx);
  return losses;
}

/** The `count` likeliest tokens of each row, and their log-probabilities: both [rows, count], on the host. */
export function topTokens(
  x: Tensor,
  table: Parameter,
  bans: Matrix,
  count: number,
): { tokens: ArrayLike<number>; logProbabilities: ArrayLike<number> } {
  const { arena, kernels } = x.pass;
  const tokens = arena.matrix(x.value.rows, count, "int32");
  const logProbabilities = arena.reals(x.value.rows, count);
  inChunks(x, table, arena.backend.real, (logits, first) => {
    const these = (matrix: Matrix): Matrix => rowsOf(matrix, first, logits.rows);
    kernels.topTokens({ logits, bans, tokens: these(tokens), logProbabilities: these(logProbabilities) });
  });
  return { tokens: read(arena.backend, tokens), logProbabilities: read(arena.backend, logProbabilities) };
}
