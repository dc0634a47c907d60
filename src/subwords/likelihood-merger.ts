import { Heap } from "./heap.ts";
import { type Pair, type PairIndex, winsTie } from "./pair-index.ts";

/** Gains are compared in steps of 0.1%. Every merge changes every gain a little, and exact ones would never settle. */
const STEPS_PER_FACTOR_OF_E = 1000;
const NO_GAIN = Number.NEGATIVE_INFINITY;
const UNWATCHED = Number.POSITIVE_INFINITY;

const rankOf = (gain: number): number => (gain > 0 ? Math.round(STEPS_PER_FACTOR_OF_E * Math.log(gain)) : NO_GAIN);
const xLogX = (x: number): number => (x > 0 ? x * Math.log(x) : 0);

/**
 * The heart of word-piece (Schuster and Nakajima, 2012): joins the pair that most raises the corpus's log-likelihood
 * under a unigram model, L = Σ c log c − N log N, where the symbols' counts c add up to N.
 *
 * The queue holds an upper bound of each pair's gain. The first needs only the pair's count, and most pairs are too
 * rare ever to reach the front with it. One that does is watched from then on: its gain can rise when another merge
 * takes occurrences of one of its symbols, and otherwise only falls.
 */
export class LikelihoodMerger {
  /** Pair ids, by rank. */
  private readonly queue = new Heap((a, b) => winsTie(this.index.pairs[a], this.index.pairs[b]));
  /** By pair id: the rank of a watched pair's newest entry in the queue. Its other entries are out of date. */
  private readonly queuedRanks: number[] = [];
  /** By symbol. */
  private readonly watched: Pair[][] = [];

  constructor(private readonly index: PairIndex) {}

  /** Makes the best merge and returns its text, or undefined when none would gain. */
  mergeBest(): string | undefined {
    const { index } = this;
    for (const { id, count } of index.takeNewPairs()) {
      this.queuedRanks[id] = UNWATCHED;
      // A pair gains most if its symbols occur nowhere else.
      if (count > 0) this.queue.push(id, rankOf(count * (Math.log(index.total / count) + 1)));
    }
    const best = this.takeBest();
    if (best === undefined) return undefined;
    const text = index.merge(best);
    this.reconsider(best.left);
    this.reconsider(best.right);
    return text;
  }

  private takeBest(): Pair | undefined {
    while (this.queue.size > 0) {
      const queuedRank = this.queue.topPriority;
      const pair = this.index.pairs[this.queue.pop()];
      if (pair.count === 0) continue;
      if (this.queuedRanks[pair.id] === UNWATCHED) this.watch(pair);
      else if (this.queuedRanks[pair.id] !== queuedRank) continue;
      const rank = rankOf(this.gainOf(pair));
      if (rank >= queuedRank) return pair;
      this.enqueue(pair, rank);
    }
    return undefined;
  }

  private watch(pair: Pair): void {
    for (const symbol of new Set([pair.left, pair.right])) {
      this.watched[symbol] ??= [];
      this.watched[symbol].push(pair);
    }
  }

  private reconsider(symbol: number): void {
    this.watched[symbol] = this.watched[symbol].filter(({ count }) => count > 0);
    for (const pair of this.watched[symbol]) {
      const rank = rankOf(this.gainOf(pair));
      if (rank > this.queuedRanks[pair.id]) this.enqueue(pair, rank);
    }
  }

  private enqueue(pair: Pair, rank: number): void {
    this.queuedRanks[pair.id] = rank;
    if (rank !== NO_GAIN) this.queue.push(pair.id, rank);
  }

  /** The change in L. */
  private gainOf({ left, right, count }: Pair): number {
    const { counts, total } = this.index;
    const change = (before: number, loss: number): number => xLogX(before - loss) - xLogX(before);
    if (left !== right) {
      return xLogX(count) + change(counts[left], count) + change(counts[right], count) - change(total, count);
    }
    // "aaa" counts as two pairs but gives one merge, so this is an estimate.
    const merges = Math.min(count, Math.floor(counts[left] / 2));
    return xLogX(merges) + change(counts[left], 2 * merges) - change(total, merges);
  }
}
