/** Which build of a .cu file suits a call's matrices. */
import type { Heads } from "../kernels.ts";
import { type Matrix, powerOfTwoFrom } from "../matrix.ts";
import type { Variant } from "./launcher.ts";

export const WARP = 32;

/** Wider heads would not fit a warp's registers. */
const WIDEST_TENSOR_HEAD = 128;

/** How many numbers a thread moves at once: 8 where every row is made of whole, aligned 16-byte words. */
export function packOf(...matrices: (Matrix | undefined)[]): 1 | 8 {
  for (const m of matrices) {
    if (m && (m.address % 16 !== 0 || m.columns % 8 !== 0 || (m.rows > 1 && m.stride % 8 !== 0))) return 1;
  }
  return 8;
}

export const variantOf = (file: string, { type }: Matrix, pack: number): Variant => `${file} REAL=${type} PACK=${pack}`;

/** For the files whose result may have another type than their input. */
export const convertingVariant = (file: string, x: Matrix, out: Matrix, pack: number): Variant =>
  `${variantOf(file, x, pack)} OUT=${out.type}`;

/** A power of two, so that few builds occur. A reduced norm lacks a mean or a bias. */
export function normVariant(sum: Matrix, pack: number, isReduced = false): Variant {
  const packsPerLane = powerOfTwoFrom(sum.columns / (WARP * pack));
  return `${variantOf("norm.cu", sum, pack)} PACKS_PER_LANE=${packsPerLane}${isReduced ? " REDUCED=1" : ""}`;
}

const biasOf = ({ distanceBias }: Heads): string => (distanceBias ? " DISTANCE_BIAS=1" : "");

/** For the files that take one query at a time. */
export function rowAttentionVariant(file: string, attention: Heads, pack: number): Variant {
  const { heads, queries, values } = attention;
  const wholePacks = (queries.columns / heads) % pack === 0 && (values.columns / heads) % pack === 0;
  return variantOf(file, queries, wholePacks ? pack : 1) + biasOf(attention);
}

export function attentionVariant(attention: Heads, pack: number): Variant {
  const { heads, queries, values } = attention;
  const [dK, dV] = [queries.columns / heads, values.columns / heads];
  const fits = dK % 32 === 0 && dV % 32 === 0 && Math.max(dK, dV) <= WIDEST_TENSOR_HEAD;
  if (queries.type !== "bfloat16" || pack !== 8 || !fits)
    return rowAttentionVariant("plain_attention.cu", attention, pack);
  return `${variantOf("tensor_attention.cu", queries, pack)} D_K=${dK} D_V=${dV}${biasOf(attention)}`;
}
