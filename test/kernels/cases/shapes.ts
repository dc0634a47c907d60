import type { Dropout } from "../../../src/backends/kernels.ts";

/** On and beside the vector widths of 4, 8 and 16, and the tile width of 64. */
export const WIDTHS = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129];

export interface Shape {
  readonly rows: number;
  readonly columns: number;
}

/** Large enough to be split among threads. */
export const LARGE: Shape = { rows: 211, columns: 131 };

/** Rows of whole 16-byte words, which a GPU moves at once: on and beside what one warp takes, and the presets' widths. */
const ALIGNED: Shape[] = [
  { rows: 9, columns: 72 },
  { rows: 17, columns: 256 },
  { rows: 7, columns: 264 },
  { rows: 67, columns: 512 },
  { rows: 3, columns: 1024 },
];

export const SHAPES: Shape[] = [
  ...WIDTHS.map((columns, i) => ({ rows: 1 + (i % 4), columns })),
  { rows: 300, columns: 1 },
  { rows: 2, columns: 1031 },
  LARGE,
  ...ALIGNED,
];

/** Of vectors. The last two are split among threads. */
export const LENGTHS = [...WIDTHS, 4097, 50_021, 20_008];

/** The key has its top bit set, which a signed conversion would lose. */
export function dropoutAt(rate = 0): Dropout {
  return { rate, key: 0xdeadbeef };
}

/** One row of `columns` indices for each of `rows`. */
export function tabulate(rows: number, columns: number, index: (row: number, column: number) => number): number[][] {
  return Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, column) => index(row, column)));
}
