/** The output layer, which shares its matrix with the embeddings, and what is done with its logits. */
import { read } from "../backends/backend.ts";
import type { TopTokens } from "../backends/kernels.ts";
import { columnsOf, type FloatType, type Matrix, rowsOf } from "../backends/matrix.ts";
import type { CommonTokens, PackedMatrix, TokenList } from "../backends/packed.ts";
import { addGradient, asFactor, gradientOf, matrixLike, type Parameter, type Tensor } from "./pass.ts";

/** Rows of logits start at multiples of this, whatever the vocabulary's size, as tensor cores need. */
export const ROW_ALIGNMENT = 8;

/** logits = x W^T + b */
export interface OutputLayer {
  /** [vocabulary, width] */
  readonly weight: Parameter;
  /** [1, vocabulary]. It gets no gradient. */
  readonly bias?: Parameter;
}

/** Calls `use` with the logits of a few rows after another. */
function inChunks(x: Tensor, layer: OutputLayer, type: FloatType, use: (logits: Matrix, first: number) => void): void {
  const { pass, value } = x;
  const { logitRows, logitRowUnit: unit = 1 } = pass.arena.backend.sizes;
  const chunkRows = unit * Math.ceil(value.rows / Math.ceil(value.rows / logitRows) / unit);
  const vocabulary = layer.weight.value.rows;
  const bias = layer.bias && (type === layer.bias.value.type ? layer.bias.value : asFactor(layer.bias));
  const room = pass.arena.matrix(chunkRows, Math.ceil(vocabulary / ROW_ALIGNMENT) * ROW_ALIGNMENT, type);
  for (let first = 0; first < value.rows; first += chunkRows) {
    const logits = columnsOf(rowsOf(room, 0, Math.min(chunkRows, value.rows - first)), 0, vocabulary);
    const a = rowsOf(value, first, logits.rows);
    pass.kernels.multiply({ a, b: asFactor(layer.weight), transposeB: true, bias, out: logits });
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
export function crossEntropy(x: Tensor, layer: OutputLayer, targets: Int32Array, options: LossOptions): Matrix {
  const { weight } = layer;
  const { arena, kernels } = x.pass;
  const losses = arena.reals(x.value.rows, 2);
  const dx = options.gradientScale === undefined ? undefined : matrixLike(x);
  inChunks(x, layer, arena.backend.working, (logits, first) => {
    const these = (matrix: Matrix): Matrix => rowsOf(matrix, first, logits.rows);
    const chunkTargets = arena.indices(targets.subarray(first, first + logits.rows));
    kernels.crossEntropy({ ...options, logits, targets: chunkTargets, losses: these(losses) });
    if (!dx) return;
    // The logits now hold their own gradient.
    kernels.multiply({ a: logits, b: asFactor(weight), out: these(dx) });
    kernels.multiply({ a: logits, transposeA: true, b: these(x.value), out: gradientOf(weight), accumulate: true });
  });
  if (dx) addGradient(x, dx);
  return losses;
}

/** The tokens that the last rows choose among, in place of the whole vocabulary. */
export interface Shortlisted {
  /** The layer's matrix, by rows. */
  readonly weights: PackedMatrix;
  readonly lists: readonly TokenList[];
  readonly common?: CommonTokens;
}

/** The `count` likeliest tokens of each row, and their log-probabilities: both [rows, count], on the host. */
export function topTokens(
  x: Tensor,
  layer: OutputLayer,
  bans: Matrix,
  count: number,
  shortlisted?: Shortlisted,
): { tokens: ArrayLike<number>; logProbabilities: ArrayLike<number> } {
  const { pass, value } = x;
  const { arena, kernels } = pass;
  const tokens = arena.matrix(value.rows, count, "int32");
  const logProbabilities = arena.reals(value.rows, count);
  const choiceOf = (first: number, rows: number): Omit<TopTokens, "logits"> => ({
    bans,
    tokens: rowsOf(tokens, first, rows),
    logProbabilities: rowsOf(logProbabilities, first, rows),
  });
  if (layer.weight.packed) {
    const [bias, listed] = [layer.bias?.value, shortlisted?.lists.reduce((sum, { rows }) => sum + rows, 0) ?? 0];
    const free = value.rows - listed;
    if (free > 0) {
      pass.packedKernels.topTokens(
        { x: rowsOf(value, 0, free), weights: layer.weight.packed, bias },
        choiceOf(0, free),
      );
    }
    if (shortlisted && listed > 0) {
      const product = { x: rowsOf(value, free, listed), weights: shortlisted.weights, bias };
      pass.packedKernels.topListed(product, shortlisted.lists, choiceOf(free, listed), shortlisted.common);
    }
  } else {
    inChunks(x, layer, arena.backend.real, (logits, first) =>
      kernels.topTokens({ logits, ...choiceOf(first, logits.rows) }),
    );
  }
  return { tokens: read(arena.backend, tokens), logProbabilities: read(arena.backend, logProbabilities) };
}
