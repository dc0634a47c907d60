import type { Pair } from "../../corpus/pair.ts";
import { hashOf } from "../../subwords/string-table.ts";

/** Held out: this share of the pairs, but at least a hundred (or a tenth) and at most a thousand. */
const SHARE = 0.02;
const MOST_PAIRS = 1000;
const FEWEST_PAIRS_TO_HOLD_OUT_FROM = 50;
/** A source with more, such as "Applause.", would fill the validation text by itself. */
const MOST_TRANSLATIONS = 10;
/** Twice what can be wanted, since some turn out to have too many translations. */
const CANDIDATES = 2 * MOST_PAIRS;

export const heldOutCount = (pairs: number): number =>
  pairs < FEWEST_PAIRS_TO_HOLD_OUT_FROM
    ? 0
    : Math.floor(Math.min(MOST_PAIRS, Math.max(SHARE * pairs, Math.min(100, pairs / 10))));

export interface HeldPair {
  /** Its place in the corpus, from 0. */
  readonly index: number;
  readonly pair: Pair;
}

interface Candidate {
  readonly hash: number;
  readonly pairs: HeldPair[];
}

/**
 * Picks validation pairs in one pass over a corpus of unknown length: those whose sources have the lowest hashes. A
 * sentence's other translations therefore go with it, and the choice depends on no seed, so runs can be compared.
 */
export class HoldOut {
  private readonly bySource = new Map<string, Candidate>();
  /** It only falls, so a source that is still a candidate has been one since it first came. */
  private highestHash = Infinity;
  private total = 0;

  add(pair: Pair): void {
    const index = this.total++;
    const hash = hashOf(pair[0], 0, pair[0].length);
    if (hash > this.highestHash || pair.includes("")) return;
    const candidate = this.bySource.get(pair[0]) ?? { hash, pairs: [] };
    if (candidate.pairs.length > MOST_TRANSLATIONS) return;
    // A sentence is a slice of what the reader decoded, and would keep all of that in memory.
    const copy = structuredClone(pair);
    candidate.pairs.push({ index, pair: copy });
    this.bySource.set(copy[0], candidate);
    if (this.bySource.size === 2 * CANDIDATES) this.dropHighest();
  }

  /** In the corpus's order. */
  chosen(): HeldPair[] {
    const wanted = heldOutCount(this.total);
    const held: HeldPair[] = [];
    for (const { pairs } of this.lowestFirst()) {
      if (held.length < wanted && pairs.length <= MOST_TRANSLATIONS) held.push(...pairs);
    }
    return held.sort((a, b) => a.index - b.index);
  }

  private lowestFirst(): Candidate[] {
    return [...this.bySource.values()].sort((a, b) => a.hash - b.hash);
  }

  private dropHighest(): void {
    this.highestHash = this.lowestFirst()[CANDIDATES].hash;
    for (const [source, { hash }] of this.bySource) if (hash > this.highestHash) this.bySource.delete(source);
  }
}
