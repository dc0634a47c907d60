/** 2^32 divided by the golden ratio: stepping by it visits every 32-bit value, with neighbours far apart. */
export const GOLDEN = 0x9e3779b9;

/** Scrambles 32 bits one-to-one. The constants are Chris Wellons's "lowbias32". The kernels hold the same function. */
export function scramble(bits: number): number {
  let x = bits;
  x = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return (x ^ (x >>> 16)) >>> 0;
}

/** A 32-bit key that depends on every number given, and on their order. */
export function keyOf(...numbers: number[]): number {
  return numbers.reduce((key, n) => scramble(key + Math.imul(n + 1, GOLDEN)), GOLDEN);
}

/** Seeded random numbers, the same on every machine. */
export class Random {
  private state: number;

  constructor(...seeds: number[]) {
    this.state = keyOf(...seeds);
  }

  /** Uniform in [0, 1). */
  next(): number {
    this.state = (this.state + GOLDEN) | 0;
    return scramble(this.state) / 2 ** 32;
  }

  /** A whole number in [0, limit). */
  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  /** Standard normal, by the Box-Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** Shuffles in place. */
  shuffle<List extends { length: number; [index: number]: unknown }>(list: List): List {
    for (let i = list.length - 1; i > 0; i--) {
      const j = this.below(i + 1);
      [list[i], list[j]] = [list[j], list[i]];
    }
    return list;
  }
}
