import type { Backend } from "../../src/backends/backend.ts";
import type { Kernels } from "../../src/backends/kernels.ts";
import {
  ARRAY_OF,
  bytesOf,
  type Elements,
  type ElementType,
  type Indices,
  type Matrix,
} from "../../src/backends/matrix.ts";
import { Random } from "../../src/random.ts";

/** `dense` is aligned to 64 bytes with no gaps. `strided` is aligned to its element, with guards between its rows. */
export const LAYOUTS = ["dense", "strided"] as const;
export type Layout = (typeof LAYOUTS)[number];

/** An element's first value, given a standard normal number that is the same on every backend. */
export type Numbers = (noise: number, row: number, column: number) => number;

/** A result may differ from the reference's by tolerance * (|reference| + scale). */
export interface Accuracy {
  readonly tolerance?: number;
  /** The size of the terms it was summed from: their rounding errors remain even where the terms cancel. */
  readonly scale?: number;
}

export interface Result extends Accuracy {
  readonly columns: number;
  readonly numbers: Elements;
}

/** Wider than any tile, and a multiple of 64 bytes. */
const MARGIN = 80;

/** NaN round an input spoils whatever reads it. Round an output it would hide additions, so a number stands there. */
const INPUT_GUARD = Number.NaN;
const OUTPUT_GUARD = -7777;

/** Drawn once, as drawing costs more than most kernels. A prime length keeps the rows of a matrix distinct. */
const random = new Random(1);
const NOISE = Float64Array.from({ length: 100_003 }, () => random.normal());

interface Placed {
  readonly name: string;
  readonly matrix: Matrix;
  /** The whole allocation as it was before the kernel ran, and the matrix's first element within it. */
  readonly allocation: number;
  readonly before: Elements;
  readonly start: number;
  /** Absent for an input. */
  readonly accuracy?: Accuracy;
  readOnly: boolean;
}

/** Where a case sets out its matrices on one backend, each surrounded by guard values. */
export class Stage {
  readonly kernels: Kernels;
  private readonly placed: Placed[] = [];
  private noiseUsed = 0;

  constructor(
    private readonly backend: Backend,
    private readonly layout: Layout,
  ) {
    this.kernels = backend.kernels;
  }

  /** A matrix that must not change. */
  input(name: string, rows: number, columns: number, numbers: Numbers = (noise) => noise): Matrix {
    return this.place(name, this.backend.real, rows, columns, numbers);
  }

  /** A matrix that starts as NaN, so that an element that is read or left out shows. */
  output(name: string, rows: number, columns: number, accuracy: Accuracy = {}): Matrix {
    return this.updated(name, rows, columns, accuracy, () => Number.NaN);
  }

  /** A matrix that is both read and written. */
  updated(name: string, rows: number, columns: number, accuracy: Accuracy = {}, numbers: Numbers = (x) => x): Matrix {
    return this.place(name, this.backend.real, rows, columns, numbers, accuracy);
  }

  integerOutput(name: string, rows: number, columns: number): Matrix {
    return this.place(name, "int32", rows, columns, () => OUTPUT_GUARD, { tolerance: 0 });
  }

  indices(name: string, rows: readonly (readonly number[])[]): Indices {
    const matrix = this.place(name, "int32", rows.length, rows[0].length, (_, row, column) => rows[row][column]);
    return { ...matrix, values: Int32Array.from(rows.flat()) };
  }

  /** Outputs of a forward kernel become inputs of the backward one. */
  freeze(...matrices: Matrix[]): void {
    for (const placed of this.placed.filter(({ matrix }) => matrices.includes(matrix))) {
      this.backend.download(placed.allocation, placed.before);
      placed.readOnly = true;
    }
  }

  /** The outputs by name. Throws if a guard or an input has changed. */
  results(): Map<string, Result> {
    const results = new Map<string, Result>();
    for (const { name, matrix, allocation, before, start, accuracy, readOnly } of this.placed) {
      const { type, rows, columns, stride } = matrix;
      const after = new ARRAY_OF[type](before.length);
      this.backend.download(allocation, after);
      if (accuracy) {
        const numbers = new ARRAY_OF[type](rows * columns);
        for (let row = 0, at = start; row < rows; row++, at += stride) {
          numbers.set(after.subarray(at, at + columns), row * columns);
          if (!readOnly) before.set(after.subarray(at, at + columns), at);
        }
        results.set(name, { ...accuracy, columns, numbers });
      }
      if (!Buffer.from(after.buffer).equals(Buffer.from(before.buffer))) {
        const at = after.findIndex((value, i) => !Object.is(value, before[i])) - start;
        const row = Math.max(0, Math.min(rows - 1, Math.floor(at / stride)));
        throw new Error(`${name}[${row}, ${at - row * stride}] was written to; ${name} is [${rows}, ${columns}]`);
      }
    }
    return results;
  }

  release(): void {
    for (const { allocation } of this.placed.splice(0)) this.backend.free(allocation);
  }

  private place(
    name: string,
    type: ElementType,
    rows: number,
    columns: number,
    numbers: Numbers,
    accuracy?: Accuracy,
  ): Matrix {
    // Each matrix gets a gap of its own, so that using another's stride shows.
    const gap = this.layout === "dense" ? 0 : 1 + this.placed.length;
    const stride = columns + gap;
    const start = MARGIN + gap;
    const before = new ARRAY_OF[type](start + rows * stride + MARGIN);
    before.fill(accuracy || type === "int32" ? OUTPUT_GUARD : INPUT_GUARD);
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        // Rounded, so that the float64 reference starts from the very same numbers.
        const value = numbers(NOISE[this.noiseUsed++ % NOISE.length], row, column);
        before[start + row * stride + column] = Math.fround(value);
      }
    }
    const allocation = this.backend.allocate(before.byteLength);
    this.backend.upload(allocation, before);
    const matrix = { type, address: allocation + bytesOf(type, start), rows, columns, stride };
    this.placed.push({ name, matrix, allocation, before, start, accuracy, readOnly: !accuracy });
    return matrix;
  }
}
