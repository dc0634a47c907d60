import { type Backend, read, write } from "../../src/backends/backend.ts";
import { fromBfloat16, toBfloat16 } from "../../src/backends/bfloat16.ts";
import type { Kernels } from "../../src/backends/kernels.ts";
import { ARRAY_OF, bytesOf, type Elements, type Indices, type Matrix, rowsOf } from "../../src/backends/matrix.ts";
import { Random } from "../../src/base/random.ts";

/**
 * `dense` is aligned to 64 bytes with no gaps. `strided` is aligned to its element, with guards between its rows.
 * `padded` has such guards too, but every row is aligned to 16 bytes, as a GPU's fast paths need.
 */
export type Layout = "dense" | "strided" | "padded";

/** The contract's two types of number. */
export type Kind = "working" | "real";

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
  /** The device rounds it to bfloat16 as a last step. */
  readonly narrow: boolean;
}

/** For trying a device whose working type is bfloat16. */
export interface Narrowing {
  /** The reference's results. Absent when it is the reference that runs. */
  readonly answers?: ReadonlyMap<string, Result>;
}

export const roundedToBfloat16 = (numbers: ArrayLike<number>): Float32Array => fromBfloat16(toBfloat16(numbers));

/** Wider than any tile, and a multiple of 64 bytes. */
const MARGIN = 96;

/** NaN round an input spoils whatever reads it. Round an output it would hide additions, so a number stands there. */
const INPUT_GUARD = Number.NaN;
const OUTPUT_GUARD = -7777;

/** Drawn once, as drawing costs more than most kernels. A prime length keeps the rows of a matrix distinct. */
const random = new Random(1);
const NOISE = Float64Array.from({ length: 100_003 }, () => random.normal());

interface Placed {
  readonly name: string;
  readonly matrix: Matrix;
  /** It holds only numbers that bfloat16 can. */
  readonly narrow: boolean;
  /** The whole allocation as it was before the kernel ran, and the matrix's first element within it. */
  readonly allocation: number;
  readonly before: Elements;
  readonly start: number;
  /** Absent for an input. */
  readonly accuracy?: Accuracy;
  readOnly: boolean;
}

/** Makes matrices of one kind. */
class Maker {
  constructor(private readonly place: (...what: [string, number, number, Numbers, Accuracy?]) => Matrix) {}

  /** A matrix that must not change. */
  input(name: string, rows: number, columns: number, numbers: Numbers = (noise) => noise): Matrix {
    return this.place(name, rows, columns, numbers);
  }

  /** A matrix that starts as NaN, so that an element that is read or left out shows. */
  output(name: string, rows: number, columns: number, accuracy: Accuracy = {}): Matrix {
    return this.updated(name, rows, columns, accuracy, () => Number.NaN);
  }

  /** A matrix that is both read and written. */
  updated(name: string, rows: number, columns: number, accuracy: Accuracy = {}, numbers: Numbers = (x) => x): Matrix {
    return this.place(name, rows, columns, numbers, accuracy);
  }
}

/** Where a case sets out its matrices on one backend, each surrounded by guard values. */
export class Stage {
  readonly kernels: Kernels;
  readonly working = new Maker((...what) => this.place("working", ...what));
  readonly real = new Maker((...what) => this.place("real", ...what));
  /** The device under test works in bfloat16. */
  readonly narrow: boolean;
  /** This is the reference, giving the answers for such a device. */
  readonly imitating: boolean;
  private readonly placed: Placed[] = [];
  private noiseUsed = 0;

  constructor(
    private readonly backend: Backend,
    private readonly layout: Layout,
    private readonly narrowing?: Narrowing,
  ) {
    this.kernels = backend.kernels;
    this.narrow = narrowing !== undefined;
    this.imitating = this.narrow && backend.working !== "bfloat16";
  }

  integerOutput(name: string, rows: number, columns: number): Matrix {
    return this.place("int32", name, rows, columns, () => OUTPUT_GUARD, { tolerance: 0 });
  }

  indices(name: string, rows: readonly (readonly number[])[]): Indices {
    const matrix = this.place("int32", name, rows.length, rows[0].length, (_, row, column) => rows[row][column]);
    return { ...matrix, values: Int32Array.from(rows.flat()) };
  }

  /** Rounds the reference's matrix as the device would have. */
  round(matrix: Matrix): void {
    write(this.backend, matrix, roundedToBfloat16(read(this.backend, matrix)));
  }

  /**
   * Outputs of a forward kernel become inputs of the backward one. In bfloat16 the device goes on from the reference's:
   * one that it had rounded the other way would hide far smaller faults.
   */
  freeze(...matrices: Matrix[]): void {
    for (const placed of this.placed.filter(({ matrix }) => matrices.includes(matrix))) {
      const answer = this.narrowing?.answers?.get(placed.name);
      if (this.imitating && placed.narrow) this.round(placed.matrix);
      for (let row = 0; answer?.narrow && row < placed.matrix.rows; row++) {
        const { columns, numbers } = answer;
        write(this.backend, rowsOf(placed.matrix, row, 1), numbers.subarray(row * columns, (row + 1) * columns));
      }
      this.backend.download(placed.allocation, placed.before);
      placed.readOnly = true;
    }
  }

  /** The outputs by name. Throws if a guard or an input has changed. */
  results(): Map<string, Result> {
    const results = new Map<string, Result>();
    for (const { name, matrix, narrow, allocation, before, start, accuracy, readOnly } of this.placed) {
      const { type, rows, columns, stride } = matrix;
      const after = new ARRAY_OF[type](before.length);
      this.backend.download(allocation, after);
      if (accuracy) {
        const numbers = new ARRAY_OF[type](rows * columns);
        for (let row = 0, at = start; row < rows; row++, at += stride) {
          numbers.set(after.subarray(at, at + columns), row * columns);
          if (!readOnly) before.set(after.subarray(at, at + columns), at);
        }
        results.set(name, {
          ...accuracy,
          columns,
          narrow,
          numbers: numbers instanceof Uint16Array ? fromBfloat16(numbers) : numbers,
        });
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
    kind: Kind | "int32",
    name: string,
    rows: number,
    columns: number,
    numbers: Numbers,
    accuracy?: Accuracy,
  ): Matrix {
    const type = kind === "int32" ? kind : this.backend[kind];
    const narrow = this.narrow && kind === "working";
    const { start, stride } = this.spacingFor(columns);
    // In float32 or less, so that the float64 reference starts from the very same numbers.
    const values = new Float32Array(start + rows * stride + MARGIN);
    values.fill(accuracy || type === "int32" ? OUTPUT_GUARD : INPUT_GUARD);
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        values[start + row * stride + column] = numbers(NOISE[this.noiseUsed++ % NOISE.length], row, column);
      }
    }
    const before =
      type === "bfloat16" ? toBfloat16(values) : new ARRAY_OF[type](narrow ? roundedToBfloat16(values) : values);
    const allocation = this.backend.allocate(before.byteLength);
    this.backend.upload(allocation, before);
    const matrix = { type, address: allocation + bytesOf(type, start), rows, columns, stride };
    this.placed.push({ name, matrix, narrow, allocation, before, start, accuracy, readOnly: !accuracy });
    return matrix;
  }

  /** Each matrix gets a gap of its own, so that using another's stride shows. */
  private spacingFor(columns: number): { start: number; stride: number } {
    const gap = this.layout === "dense" ? 0 : 1 + this.placed.length;
    if (this.layout === "padded") return { start: MARGIN + 8 * gap, stride: 8 * (Math.ceil(columns / 8) + gap) };
    return { start: MARGIN + gap, stride: columns + gap };
  }
}
