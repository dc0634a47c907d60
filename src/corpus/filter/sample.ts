import { scramble } from "../../base/random.ts";
import type { Pair } from "../pair.ts";

/** Pairs from all over a stream of unknown length, in their order, up to a total weight. It depends on no seed. */
export class Sample {
  offered = 0;
  private taken: { readonly hash: number; readonly pair: Pair }[] = [];
  private weight = 0;
  /** A pair is in if its place's hash is below this, which only falls. */
  private bound = 2 ** 32;

  constructor(
    private readonly mostWeight: number,
    private readonly weightOf: (pair: Pair) => number = () => 1,
  ) {}

  get pairs(): Pair[] {
    return this.taken.map(({ pair }) => pair);
  }

  offer(pair: Pair): void {
    const hash = scramble(this.offered++);
    if (hash >= this.bound) return;
    // A sentence is a slice of what the reader decoded, and would keep all of that in memory.
    this.taken.push({ hash, pair: this.bound < 2 ** 32 ? structuredClone(pair) : pair });
    this.weight += this.weightOf(pair);
    while (this.weight > this.mostWeight) {
      this.bound *= 0.9;
      this.taken = this.taken.filter((each) => each.hash < this.bound);
      this.weight = this.taken.reduce((sum, each) => sum + this.weightOf(each.pair), 0);
    }
  }
}
