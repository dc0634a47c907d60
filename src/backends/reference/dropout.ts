import { GOLDEN, scramble } from "../../base/random.ts";
import type { Dropout } from "../kernels.ts";

/** What dropout multiplies an element by: 0, or 1 / (1 - rate). The backward pass multiplies by the same. */
export function dropoutFactor({ rate, key }: Dropout, row: number, column: number): number {
  if (rate === 0) return 1;
  const rowKey = scramble(key + Math.imul(row, GOLDEN));
  const draw = scramble(rowKey + Math.imul(column, GOLDEN)) >>> 8;
  return draw >= Math.floor(Math.fround(rate) * 2 ** 24) ? 1 / (1 - rate) : 0;
}
