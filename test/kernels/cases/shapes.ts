import type { Dropout } from "../../../src/backends/kernels.ts";

/** On and beside the vector widths of 4, 8 and 16, and the tile width of 64. */
export const WIDTHS = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129];

export interface Shape {
  readonly rows: number;
  readonly columns: number;
}

/** Large enough to be split among threads. */
export const LARGE: Shape = { rows: 211, columns: 131 };

export const SHAPES: Shape[] = [
  ...WIDTHS.map((columns, i) => ({ rows: 1 + (i % 4), columns })),
  { rows: 300, columns: 1 },
  { rows: 2, columns: 1031 },
  LARGE,
];

/** Of vectors. The last is split among threads. */
export const LENGTHS = [...WIDTHS, 4097, 50_021];

/** The key has its top bit set, which a signed conversion would lose. */
export function dropoutAt(rate = 0): Dropout {
  return { rate, key: 0xdeadbeef };
}

/** One row of `columns` indices for each of `rows`. */
export function tabulate(rows: number, columns: number, index: (row: number, column: number) => number): number[][] {
  return Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, column) => index(row, column)));
}
