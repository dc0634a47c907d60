/** In characters. */
export interface Lengths {
  readonly total: number;
  readonly shortest: number;
  readonly median: number;
  readonly percentile99: number;
  readonly longest: number;
}

/** Counts sentences by length, which gives exact percentiles in little memory. */
export class Histogram {
  private readonly sentences = new Map<number, number>();

  add(length: number): void {
    this.sentences.set(length, (this.sentences.get(length) ?? 0) + 1);
  }

  summary(): Lengths {
    const bins = [...this.sentences].sort(([a], [b]) => a - b);
    const all = bins.reduce((sum, [, count]) => sum + count, 0);
    function at(share: number): number {
      let reached = 0;
      for (const [length, count] of bins) {
        reached += count;
        if (reached >= share * all) return length;
      }
      return 0;
    }
    const total = bins.reduce((sum, [length, count]) => sum + length * count, 0);
    return { total, shortest: at(0), median: at(0.5), percentile99: at(0.99), longest: at(1) };
  }
}
