import { Heap } from "./heap.ts";
import { type Pair, type PairIndex, winsTie } from "./pair-index.ts";

/**
 * The heart of byte-pair encoding: joins the commonest pair of neighbouring symbols into a new symbol, again and again.
 * A pair's count can only fall, so it is queued once and corrected only when it reaches the front.
 */
export class PairMerger {
  /** Pair ids, by the count that each had when it was queued. */
  private readonly queue = new Heap((a, b) => winsTie(this.index.pairs[a], this.index.pairs[b]));

  constructor(private readonly index: PairIndex) {}

  /** Merges the commonest pair and returns its text, or undefined when no pair is left. */
  mergeCommonest(): string | undefined {
    const { index, queue } = this;
    for (const pair of index.takeNewPairs()) this.enqueue(pair);
    while (queue.size > 0) {
      const queuedCount = queue.topPriority;
      const pair = index.pairs[queue.pop()];
      if (pair.count === queuedCount) return index.merge(pair);
      this.enqueue(pair);
    }
    return undefined;
  }

  private enqueue(pair: Pair): void {
    if (pair.count > 0) this.queue.push(pair.id, pair.count);
  }
}
