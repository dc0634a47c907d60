/** The output layer, which shares its matrix with the embeddings, and the two things that are done with its logits. */
import { read } from "../backends/backend.ts";
import { columnsOf, type FloatType, type Matrix, rowsOf } from "../backends/matrix.ts";
import { addGradient, asFactor, gradientOf, matrixLike, type Parameter, type Pass, type Tensor } from "./pass.ts";

/** Rows of logits start at multiples of this, whatever the vocabulary's size, as tensor cores need. */
const ROW_ALIGNMENT = 8;

/** logits = x W^T + b */
export interface OutputLayer {
  /** [vocabulary, width] */
  readonly weight: Parameter;
  /** [1, vocabulary]. It gets no gradient. */
  readonly bias?: Parameter;
}

/** Calls `use` with the logits of a few rows after another: those rows of each of the inputs, which have one shape. */
function inChunks(
  { arena, kernels }: Pass,
  inputs: readonly Matrix[],
  layer: OutputLayer,
  type: FloatType,
  use: (logits: Matrix[], first: number) => void,
): void {
  const [{ rows }] = inputs;
  const chunkRows = Math.ceil(rows / Math.ceil((rows * inputs.length) / arena.backend.sizes.logitRows));
  const vocabulary = layer.weight.value.rows;
  const bias = layer.bias && (type === layer.bias.value.type ? layer.bias.value : asFactor(layer.bias));
  const rooms = inputs.map(() => arena.matrix(chunkRows, Math.ceil(vocabulary / ROW_ALIGNMENT) * ROW_ALIGNMENT, type));
  for (let first = 0; first < rows; first += chunkRows) {
    const count = Math.min(chunkRows, rows - first);
    const logits = rooms.map((room) => columnsOf(rowsOf(room, 0, count), 0, vocabulary));
    for (const [i, out] of logits.entries())
      kernels.multiply({ a: rowsOf(inputs[i], first, count), b: asFactor(layer.weight), transposeB: true, bias, out });
    use(logits, first);
  }
  for (const room of rooms) arena.release(room);
}

export interface LossOptions {
  readonly smoothing: number;
  /** When given, the gradient of gradientScale * (the sum of the smoothed losses) is started. */
  readonly gradientScale?: number;
  /** R-Drop's α, which needs a `gradientScale`. Above 0, the second half of the rows predicts the targets again. */
  readonly rDrop?: number;
}

/**
 * Label-smoothed cross-entropy. Returns [targets, 2]: each token's smoothed loss and its -log p(target).
 * The backward step is done at once, while the logits exist.
 */
export function crossEntropy(x: Tensor, layer: OutputLayer, targets: Int32Array, options: LossOptions): Matrix {
  const { smoothing, gradientScale, rDrop = 0 } = options;
  const { arena, kernels } = x.pass;
  const copiesOf = (matrix: Matrix): Matrix[] =>
    (rDrop ? [0, targets.length] : [0]).map((first) => rowsOf(matrix, first, targets.length));
  const inputs = copiesOf(x.value);
  const losses = arena.reals(targets.length, 2);
  const dx = gradientScale === undefined ? undefined : matrixLike(x);
  inChunks(x.pass, inputs, layer, arena.backend.working, (logits, first) => {
    const [{ rows }] = logits;
    const these = (matrix: Matrix): Matrix => rowsOf(matrix, first, rows);
    const chunkTargets = arena.indices(targets.subarray(first, first + rows));
    const loss = { logits: logits[0], targets: chunkTargets, losses: these(losses), smoothing };
    // R-Drop's paper adds α times the mean of the two divergences to the sum of the two losses. This is half of that.
    if (rDrop)
      kernels.twinCrossEntropy({
        ...loss,
        twinLogits: logits[1],
        disagreementCost: rDrop / 4,
        gradientScale: gradientScale ?? 0,
      });
    else kernels.crossEntropy({ ...loss, gradientScale });
    if (!dx) return;
    // The logits now hold their own gradient.
    for (const [i, a] of logits.entries()) {
      kernels.multiply({ a, b: asFactor(layer.weight), out: these(copiesOf(dx)[i]) });
      kernels.multiply({ a, transposeA: true, b: these(inputs[i]), out: gradientOf(layer.weight), accumulate: true });
    }
  });
  if (dx) addGradient(x, dx);
  return losses;
}

/** The `count` likeliest tokens of each row, and their log-probabilities: both [rows, count], on the host. */
export function topTokens(
  x: Tensor,
  layer: OutputLayer,
  bans: Matrix,
  count: number,
): { tokens: ArrayLike<number>; logProbabilities: ArrayLike<number> } {
  const { arena, kernels } = x.pass;
  const tokens = arena.matrix(x.value.rows, count, "int32");
  const logProbabilities = arena.reals(x.value.rows, count);
  if (layer.weight.packed) {
    const product = { x: x.value, weights: layer.weight.packed, bias: layer.bias?.value };
    x.pass.packedKernels.topTokens(product, { bans, tokens, logProbabilities });
  } else {
    inChunks(x.pass, [x.value], layer, arena.backend.real, ([logits], first) => {
      const these = (matrix: Matrix): Matrix => rowsOf(matrix, first, logits.rows);
      kernels.topTokens({ logits, bans, tokens: these(tokens), logProbabilities: these(logProbabilities) });
    });
  }
  return { tokens: read(arena.backend, tokens), logProbabilities: read(arena.backend, logProbabilities) };
}
