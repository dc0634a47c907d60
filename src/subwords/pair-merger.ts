import { Heap } from "./heap.ts";

/** In characters, as in SentencePiece. */
const MAX_PIECE_LENGTH = 16;
const NONE = -1;

/** Two symbols that stand side by side somewhere. */
interface Pair {
  readonly id: number;
  readonly left: number;
  readonly right: number;
  /** In characters. */
  readonly length: number;
  count: number;
  /** The ends of its list of positions. */
  first: number;
  last: number;
}

/** Ties are settled by the symbols alone, so the result does not depend on the order of the words. */
function winsTie(a: Pair, b: Pair): boolean {
  return (a.length - b.length || a.left - b.left || a.right - b.right) < 0;
}

/**
 * The heart of byte-pair encoding: joins the commonest pair of neighbouring symbols into a new symbol, again and again.
 * Every pair lists its positions, so a merge costs only as much as it changes.
 *
 * A pair gains all its positions at once, in the merge that makes the younger of its symbols. From then on its count
 * can only fall, so it is queued once and corrected only when it reaches the front.
 */
export class PairMerger {
  /** The text of each symbol: the alphabet, then one for each merge. */
  private readonly texts: string[];
  private readonly lengths: number[];

  // By position. The runs lie end to end, and a symbol stands at the position of its first character.
  private readonly symbolAt: Int32Array;
  private readonly weightAt: Uint32Array;
  private readonly previousInRun: Int32Array;
  private readonly nextInRun: Int32Array;
  private readonly pairAt: Int32Array;
  private readonly previousOfPair: Int32Array;
  private readonly nextOfPair: Int32Array;
  private used = 0;

  private readonly pairs: Pair[] = [];
  /** The pairs that are still gaining positions. */
  private readonly unqueued = new Map<number, Pair>();
  /** Pair ids, by the count that each had when it was queued. */
  private readonly queue = new Heap((a, b) => winsTie(this.pairs[a], this.pairs[b]));

  /** `capacity` bounds the total length of the runs. */
  constructor(alphabet: readonly string[], capacity: number) {
    this.texts = [...alphabet];
    this.lengths = alphabet.map(() => 1);
    this.symbolAt = new Int32Array(capacity);
    this.weightAt = new Uint32Array(capacity);
    this.previousInRun = new Int32Array(capacity);
    this.nextInRun = new Int32Array(capacity);
    this.pairAt = new Int32Array(capacity).fill(NONE);
    this.previousOfPair = new Int32Array(capacity);
    this.nextOfPair = new Int32Array(capacity);
  }

  /** Adds a run of alphabet symbols that occurs `count` times. All runs come before the first merge. */
  addRun(symbols: readonly number[], count: number): void {
    if (symbols.length < 2) return;
    const start = this.used;
    this.used += symbols.length;
    for (let position = start; position < this.used; position++) {
      this.symbolAt[position] = symbols[position - start];
      this.weightAt[position] = count;
      this.previousInRun[position] = position > start ? position - 1 : NONE;
      this.nextInRun[position] = position + 1 < this.used ? position + 1 : NONE;
      if (position > start) this.countPairAt(position - 1);
    }
  }

  /** Merges the commonest pair and returns its text, or undefined when no pair is left. */
  mergeCommonest(): string | undefined {
    const pair = this.takeCommonest();
    if (pair === undefined) return undefined;
    const symbol = this.texts.length;
    this.texts.push(this.texts[pair.left] + this.texts[pair.right]);
    this.lengths.push(pair.length);
    // Positions are listed from left to right, so "aaa" becomes "aa", "a", as it does when text is encoded.
    while (pair.first !== NONE) this.mergeAt(pair.first, symbol);
    return this.texts[symbol];
  }

  private takeCommonest(): Pair | undefined {
    for (const pair of this.unqueued.values()) this.enqueue(pair);
    this.unqueued.clear();
    while (this.queue.size > 0) {
      const queuedCount = this.queue.topPriority;
      const pair = this.pairs[this.queue.pop()];
      if (pair.count === queuedCount) return pair;
      this.enqueue(pair);
    }
    return undefined;
  }

  private enqueue(pair: Pair): void {
    if (pair.count > 0) this.queue.push(pair.id, pair.count);
  }

  /** before, left, right, after → before, symbol, after */
  private mergeAt(left: number, symbol: number): void {
    const before = this.previousInRun[left];
    const right = this.nextInRun[left];
    const after = this.nextInRun[right];
    if (before !== NONE) this.uncountPairAt(before);
    this.uncountPairAt(left);
    this.uncountPairAt(right);

    this.symbolAt[left] = symbol;
    this.nextInRun[left] = after;
    if (after !== NONE) this.previousInRun[after] = left;

    if (before !== NONE) this.countPairAt(before);
    if (after !== NONE) this.countPairAt(left);
  }

  private countPairAt(position: number): void {
    const left = this.symbolAt[position];
    const right = this.symbolAt[this.nextInRun[position]];
    const length = this.lengths[left] + this.lengths[right];
    if (length > MAX_PIECE_LENGTH) return;

    const key = left * this.texts.length + right;
    let pair = this.unqueued.get(key);
    if (pair === undefined) {
      pair = { id: this.pairs.length, left, right, length, count: 0, first: NONE, last: NONE };
      this.pairs.push(pair);
      this.unqueued.set(key, pair);
    }
    pair.count += this.weightAt[position];
    this.pairAt[position] = pair.id;
    this.link(pair, pair.last, position);
    this.link(pair, position, NONE);
  }

  private uncountPairAt(position: number): void {
    if (this.pairAt[position] === NONE) return;
    const pair = this.pairs[this.pairAt[position]];
    pair.count -= this.weightAt[position];
    this.pairAt[position] = NONE;
    this.link(pair, this.previousOfPair[position], this.nextOfPair[position]);
  }

  /** Makes two positions neighbours in a pair's list. NONE stands for either end of the list. */
  private link(pair: Pair, earlier: number, later: number): void {
    if (earlier === NONE) pair.first = later;
    else this.nextOfPair[earlier] = later;
    if (later === NONE) pair.last = earlier;
    else this.previousOfPair[later] = earlier;
  }
}
