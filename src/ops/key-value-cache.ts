/** Keys and values that decoding keeps, so that none is computed twice. */
import type { Backend } from "../backends/backend.ts";
import type { CacheAttention } from "../backends/kernels.ts";
import { columnsOf, type Indices } from "../backends/matrix.ts";
import { NARROW_UNIT } from "../backends/packed.ts";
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
  /** In words of the pool. */
  private readonly stored: HeadShape;

  /** Beside int8 weights, whose products round their inputs to 8 bits anyway, it holds 16 bits a number. */
  constructor(
    backend: Backend,
    layers: number,
    private readonly shape: HeadShape,
    isInt8: boolean,
  ) {
    const { heads, dK, dV } = shape;
    this.isNarrow = isInt8 && dK % NARROW_UNIT === 0 && dV % NARROW_UNIT === 0;
    this.stored = this.isNarrow ? { heads, dK: dK / 2, dV: dV / 2 } : shape;
    this.pool = new RowPool(backend, layers, keyValueWidth(this.stored));
  }

  /** Keeps the keys and values that are the last columns of a projection. */
  store(layer: number, rows: Indices, { pass, value }: Tensor): void {
    const width = keyValueWidth(this.shape);
    const fresh = columnsOf(value, value.columns - width, width);
    if (this.isNarrow) pass.packedKernels.scatterNarrow(this.pool.layer(layer), rows, fresh);
    else pass.kernels.scatterRows(this.pool.layer(layer), rows, fresh);
  }

  /** As `attention`, for the queries that are the first columns of a projection. */
  attend(layer: number, { pass, value }: Tensor, scoring: Scoring, { keyRows, lists }: KeyLists): Tensor {
    const { heads, dV, scale } = scoring;
    const mixed = pass.tensor(value.rows, heads * dV);
    const { keys, values } = keysAndValuesIn(this.pool.layer(layer), this.stored);
    const [queries, distanceBias] = [queriesIn(value, scoring), distanceBiasOf(scoring)];
    const attention = { heads, scale, distanceBias, queries, keys, values, keyRows, lists, out: mixed.value };
    if (this.isNarrow) pass.packedKernels.attendNarrow(attention);
    else pass.kernels.attendCache(attention);
    return mixed;
  }
}
