/** Keys and values that decoding keeps, so that none is computed twice. */
import type { Backend } from "../backends/backend.ts";
import type { CacheAttention } from "../backends/kernels.ts";
import { columnsOf, type Indices } from "../backends/matrix.ts";
import { narrowWidth } from "../backends/packed.ts";
import {
  distanceBiasOf,
  type HeadShape,
  keysAndValuesIn,
  keyValueWidth,
  queriesIn,
  type Scoring,
} from "./attention.ts";
import type { Tensor } from "./pass.ts";
import { RowPool } from "./row-pool.ts";

/** The rows of a cache that each query sees. */
export type KeyLists = Pick<CacheAttention, "keyRows" | "lists">;

export class KeyValueCache {
  readonly pool: RowPool;
  private readonly isNarrow: boolean;

  /** Beside int8 weights, whose products round their inputs to 8 bits anyway, it holds as few. */
  constructor(
    backend: Backend,
    layers: number,
    private readonly shape: HeadShape,
    isInt8: boolean,
  ) {
    const { heads, dK, dV } = shape;
    const width = keyValueWidth(shape);
    this.isNarrow = isInt8 && dK % 4 === 0 && dV % 4 === 0;
    this.pool = new RowPool(backend, layers, this.isNarrow ? narrowWidth(heads, width) : width);
  }

  /** Keeps the keys and values that are the last columns of a projection. */
  store(layer: number, rows: Indices, { pass, value }: Tensor): void {
    const [cache, width] = [this.pool.layer(layer), keyValueWidth(this.shape)];
    if (this.isNarrow) {
      const { keys, values } = keysAndValuesIn(value, this.shape);
      pass.packedKernels.scatterNarrow(cache, rows, { heads: this.shape.heads, keys, values });
    } else pass.kernels.scatterRows(cache, rows, columnsOf(value, value.columns - width, width));
  }

  /** As `attention`, for the queries that are the first columns of a projection. */
  attend(layer: number, { pass, value }: Tensor, scoring: Scoring, { keyRows, lists }: KeyLists): Tensor {
    const { heads, dV, scale } = scoring;
    const mixed = pass.tensor(value.rows, heads * dV);
    const [cache, queries, distanceBias] = [this.pool.layer(layer), queriesIn(value, scoring), distanceBiasOf(scoring)];
    if (this.isNarrow) {
      pass.packedKernels.attendNarrow({ heads, scale, distanceBias, queries, keyRows, lists, out: mixed.value }, cache);
    } else {
      const { keys, values } = keysAndValuesIn(cache, scoring);
      pass.kernels.attendCache({ heads, scale, distanceBias, queries, keys, values, keyRows, lists, out: mixed.value });
    }
    return mixed;
  }
}
