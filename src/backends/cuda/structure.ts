import { type Dropout, type Heads, scoreScaleOf } from "../kernels.ts";
import type { Matrix } from "../matrix.ts";
import type { Graphs } from "./graphs.ts";

/** More than any kernel's structure takes. */
export const STRUCTURE_WORDS = 128;

const FLOAT = new Float32Array(1);
const FLOAT_BITS = new Uint32Array(FLOAT.buffer);

function bitsOf(value: number): number {
  FLOAT[0] = value;
  return FLOAT_BITS[0];
}

/** A kernel's argument, filled field by field and laid out as C does. Padding is 0, so that two can be compared. */
export class Structure {
  readonly words: number[] = [];

  constructor(private readonly graphs: Graphs) {}

  pointer(address: number): this {
    if (this.words.length % 2 === 1) this.words.push(0);
    this.words.push(address % 2 ** 32, Math.floor(address / 2 ** 32));
    return this;
  }

  matrices(...matrices: (Matrix | undefined)[]): this {
    for (const m of matrices)
      this.pointer(m?.address ?? 0).words.push(m?.rows ?? 0, m?.columns ?? 0, m?.stride ?? 0, 0);
    return this;
  }

  integers(...values: (number | boolean | undefined)[]): this {
    for (const value of values) this.words.push(Number(value ?? 0));
    return this;
  }

  reals(...values: number[]): this {
    return this.integers(...values.map(bitsOf));
  }

  /** A whole number that differs from batch to batch: `Varying` in matrix.cuh. */
  varying(bits: number): this {
    const held = this.graphs.hold(bits);
    return this.pointer(held).integers(held === 0 ? bits : 0, 0);
  }

  varyingReal(value: number): this {
    return this.varying(bitsOf(value));
  }

  /** `Scoring` in attention.cuh. */
  scoring(heads: Heads): this {
    return this.matrices(heads.distanceBias?.table, heads.distanceBias?.buckets).reals(scoreScaleOf(heads), 0);
  }

  dropout({ rate, key }: Dropout): this {
    return this.varying(key)
      .integers(Math.floor(Math.fround(rate) * 2 ** 24))
      .reals(1 / (1 - rate));
  }
}
