/**
 * cuBLASLt's best kernels want every row to be whole 16-byte words, and a vocabulary such as OPUS-MT's 58,101 is not.
 * Padding would copy the matrices. Instead the few numbers past the last whole word get a small product of their own.
 */
import type { Product } from "../kernels.ts";
import { columnsOf, type Matrix, rowsOf } from "../matrix.ts";

const WORD = 8;
/** Below this, a second launch costs more than it saves. */
const LEAST_COLUMNS = 256;

const isRagged = ({ columns, stride }: Matrix): boolean =>
  columns > LEAST_COLUMNS && columns % WORD !== 0 && stride % WORD === 0;

/** The end, and then the whole words. */
function cut({ columns }: Matrix, part: (start: number, count: number) => Product): Product[] {
  const end = columns % WORD;
  return [part(columns - end, end), part(0, columns - end)];
}

/** Whether its two parts are terms of one sum. Its result must then be float32, or it would be rounded twice. */
export const isCutInDepth = ({ a, transposeA, transposeB, bias, activation = "none" }: Product): boolean =>
  a.type === "bfloat16" && isRagged(a) && !transposeA && !transposeB && !bias && activation === "none";

/** Products that together do the same. The three cases are the logits and their two gradients. */
export function inWholeWords(product: Product): Product[] {
  const { a, b, out, bias, transposeA, transposeB, accumulate } = product;
  if (a.type !== "bfloat16") return [product];
  if (transposeB && isRagged(out)) {
    return cut(out, (...range) => ({
      ...product,
      ...{ b: rowsOf(b, ...range), out: columnsOf(out, ...range), bias: bias && columnsOf(bias, ...range) },
    }));
  }
  if (transposeA && isRagged(a))
    return cut(a, (...range) => ({ ...product, a: columnsOf(a, ...range), out: rowsOf(out, ...range) }));
  if (!isCutInDepth(product)) return [product];
  return cut(a, (start, count) => ({
    ...product,
    ...{ a: columnsOf(a, start, count), b: rowsOf(b, start, count), accumulate: accumulate || start === 0 },
  }));
}
