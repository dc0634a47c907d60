import type { DistanceBias } from "../backends/kernels.ts";
import { columnsOf, type Indices, type Matrix } from "../backends/matrix.ts";
import { addGradient, gradientOf, matrixLike, type Parameter, type Tensor } from "./pass.ts";

export interface HeadShape {
  readonly heads: number;
  readonly dK: number;
  readonly dV: number;
}

/** A learned number for each head and bucket of distances, which is added to the scores. */
export interface RelativePositions {
  /** [buckets, heads] */
  readonly table: Parameter;
  /** [1, 2 * reach + 1]: the bucket of a key at each distance from its query. */
  readonly buckets: Indices;
}

/** The heads, and how their scores are made where that is not Q K^T / sqrt(d_k). */
export interface Scoring extends HeadShape {
  readonly scale?: number;
  readonly relative?: RelativePositions;
}

export const distanceBiasOf = ({ relative }: Scoring): DistanceBias | undefined =>
  relative && { table: relative.table.value, buckets: relative.buckets };

/** Which keys each query may see. */
export interface Visibility {
  readonly spans: Indices;
  readonly causal: boolean;
}

/** The width of a row that holds every head's key and then every head's value. */
export const keyValueWidth = ({ heads, dK, dV }: HeadShape): number => heads * (dK + dV);

/** Queries are a projection's first columns, and keys and values its last, so that one matrix can hold all three. */
export const queriesIn = (projected: Matrix, { heads, dK }: HeadShape): Matrix => columnsOf(projected, 0, heads * dK);

export function keysAndValuesIn(projected: Matrix, shape: HeadShape): { keys: Matrix; values: Matrix } {
  const { heads, dK, dV } = shape;
  const first = projected.columns - keyValueWidth(shape);
  return {
    keys: columnsOf(projected, first, heads * dK),
    values: columnsOf(projected, first + heads * dK, heads * dV),
  };
}

/**
 * Dropout(softmax(Q K^T / sqrt(d_k))) V for each head, side by side: [queries, heads * dV].
 * `asking` holds Q, and `answering` K and V. In self-attention they are the same tensor.
 */
export function attention(
  asking: Tensor,
  answering: Tensor,
  shape: Scoring,
  visibility: Visibility,
  dropoutRate: number,
): Tensor {
  const { pass } = asking;
  const { heads, dV, scale, relative } = shape;
  const mixed = pass.tensor(asking.value.rows, heads * dV);
  const forward = {
    heads,
    scale,
    distanceBias: distanceBiasOf(shape),
    queries: queriesIn(asking.value, shape),
    ...keysAndValuesIn(answering.value, shape),
    ...visibility,
    dropout: pass.dropout(dropoutRate),
    out: mixed.value,
    logSumExp: pass.arena.reals(asking.value.rows, heads),
  };
  pass.kernels.attend(forward);
  pass.onAttention?.(forward);

  pass.onBackward(() => {
    const askingGradient = matrixLike(asking);
    const answeringGradient = answering === asking ? askingGradient : matrixLike(answering);
    const { keys: keyGradient, values: valueGradient } = keysAndValuesIn(answeringGradient, shape);
    const queryGradient = queriesIn(askingGradient, shape);
    const biasShares = relative && pass.arena.reals(mixed.value.rows, relative.table.value.rows * heads);
    pass.kernels.attendBackward({
      ...forward,
      outGradient: gradientOf(mixed),
      queryGradient,
      keyGradient,
      valueGradient,
      biasShares,
    });
    if (relative && biasShares) {
      const { columns } = biasShares;
      pass.kernels.addColumnSums({ ...gradientOf(relative.table), rows: 1, columns, stride: columns }, biasShares);
      pass.arena.release(biasShares);
    }
    addGradient(asking, askingGradient);
    if (answering !== asking) addGradient(answering, answeringGradient);
    pass.arena.release(gradientOf(mixed));
  });
  return mixed;
}
