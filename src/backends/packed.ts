/**
 * The part of the contract that only a CPU fulfils: weights that never change, packed once in the order in which the
 * product reads them. Otherwise each kernel is as its namesake in kernels.ts.
 */
import type { Activation, CacheAttention, Embedding, Heads, TopTokens } from "./kernels.ts";
import type { Indices, Matrix } from "./matrix.ts";
import type { HostWeights } from "./quantize.ts";

export type PackedType = "float32" | "int8";

/** A handle to [rows, columns] weights, in a layout that only their backend knows. */
export interface PackedMatrix {
  readonly type: PackedType;
  readonly address: number;
  readonly rows: number;
  readonly columns: number;
  readonly isByRows?: true;
}

/**
 * x W^T + bias. With int8 weights, each row of x is first scaled so that its largest magnitude is 127, or less
 * if it has no outliers (kernels/cpu/int8.h), and rounded. The sums of the integers are exact.
 */
export interface PackedProduct {
  readonly x: Matrix;
  readonly weights: PackedMatrix;
  readonly bias?: Matrix;
}

/** Words in a row of a narrow cache: a byte for each number, and then a scale for each head's key and value. */
export const narrowWidth = (heads: number, numbers: number): number => numbers / 4 + 2 * heads;

/** Neighbouring rows that choose among the same few tokens. */
export interface TokenList {
  readonly rows: number;
  /** [1, tokens], ascending. */
  readonly tokens: Indices;
}

/** Tokens that every row chooses among, beside those of its list. The matrices have these tokens alone. */
export interface CommonTokens extends Omit<PackedProduct, "x">, Pick<TopTokens, "bans"> {
  /** [1, tokens], ascending. None is in a list. */
  readonly tokens: Indices;
}

export interface PackedKernels {
  /** The type that the user asked for, if any. */
  readonly type?: PackedType;
  /** The result has the type of the numbers, and lasts as long as the backend. */
  pack(numbers: HostWeights, rows: number): PackedMatrix;
  /** All of such a matrix lies in so many bytes from its address, and means the same at any other. */
  bytesOf(shape: Omit<PackedMatrix, "address">): number;
  multiply(product: PackedProduct, activation: Activation, out: Matrix): void;
  /** Without dropout. */
  embed(embedding: Embedding, table: PackedMatrix, positionTable: Matrix | undefined, out: Matrix): void;
  /** The logits are the product, and are never stored. */
  topTokens(product: PackedProduct, choice: Omit<TopTokens, "logits">): void;
  /** A copy of the weights in the layout that `topListed` reads, which lasts as long as the backend. */
  byRows(weights: PackedMatrix): PackedMatrix;
  /** A copy of some rows of the weights, which lasts as long as the backend. */
  pick(weights: PackedMatrix, rows: Indices): PackedMatrix;
  /**
   * As `topTokens`, with each softmax over a list and the common tokens alone. The lists' rows follow one another and
   * cover every row.
   */
  topListed(
    product: PackedProduct,
    lists: readonly TokenList[],
    choice: Omit<TopTokens, "logits">,
    common?: CommonTokens,
  ): void;
  /**
   * As `scatterRows`, into a narrow cache. Each head's key or value is scaled so that its largest magnitude is 127, and
   * rounded. Their widths are multiples of 4.
   */
  scatterNarrow(cache: Matrix, rows: Indices, x: Pick<Heads, "heads" | "keys" | "values">): void;
  /** As `attendCache`, over a narrow cache. Each head's query is rounded as its keys were. */
  attendNarrow(attention: Omit<CacheAttention, "keys" | "values">, cache: Matrix): void;
}
