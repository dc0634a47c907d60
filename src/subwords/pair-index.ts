/** In characters, as in SentencePiece. */
const MAX_PIECE_LENGTH = 16;
const NONE = -1;
/** Positions are this far apart, so that the arrays can interleave. A merge then misses the cache once, not 7 times. */
const STRIDE = 8;

/** Two symbols that stand side by side somewhere. */
export interface Pair {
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
export function winsTie(a: Pair, b: Pair): boolean {
  return (a.length - b.length || a.left - b.left || a.right - b.right) < 0;
}

/**
 * The words of a corpus as symbols, with every pair of neighbours counted. A pair lists its positions, so a merge costs
 * only as much as it changes. It gains them all at once, in the merge that makes the younger of its symbols, and from
 * then on its count can only fall.
 */
export class PairIndex {
  /** By symbol: the alphabet, then one for each merge. */
  readonly texts: string[];
  readonly counts: number[];
  private readonly lengths: number[];
  /** The sum of `counts`. */
  total = 0;

  // By position. The runs lie end to end, and a symbol stands at the position of its first character.
  private readonly symbolAt: Int32Array;
  private readonly weightAt: Uint32Array;
  private readonly previousInRun: Int32Array;
  private readonly nextInRun: Int32Array;
  private readonly pairAt: Int32Array;
  private readonly previousOfPair: Int32Array;
  private readonly nextOfPair: Int32Array;
  private used = 0;

  /** By id. */
  readonly pairs: Pair[] = [];
  /** The pairs that are still gaining positions. */
  private readonly newPairs = new Map<number, Pair>();

  /** `capacity` bounds the total length of the runs. */
  constructor(alphabet: readonly string[], capacity: number) {
    this.texts = [...alphabet];
    this.counts = alphabet.map(() => 0);
    this.lengths = alphabet.map(() => 1);
    const table = new Int32Array(STRIDE * (capacity + 1));
    this.symbolAt = table.subarray(0);
    this.weightAt = new Uint32Array(table.buffer).subarray(1);
    this.previousInRun = table.subarray(2);
    this.nextInRun = table.subarray(3);
    this.pairAt = table.subarray(4);
    this.previousOfPair = table.subarray(5);
    this.nextOfPair = table.subarray(6);
  }

  /** Adds a run of alphabet symbols that occurs `count` times. All runs come before the first merge. */
  addRun(symbols: readonly number[], count: number): void {
    for (const symbol of symbols) this.counts[symbol] += count;
    this.total += symbols.length * count;
    if (symbols.length < 2) return;
    const start = this.used;
    this.used += STRIDE * symbols.length;
    for (let position = start; position < this.used; position += STRIDE) {
      this.symbolAt[position] = symbols[(position - start) / STRIDE];
      this.weightAt[position] = count;
      this.previousInRun[position] = position > start ? position - STRIDE : NONE;
      this.nextInRun[position] = position + STRIDE < this.used ? position + STRIDE : NONE;
      this.pairAt[position] = NONE;
      if (position > start) this.countPairAt(position - STRIDE);
    }
  }

  /** The pairs that have appeared since the last call, which must come before each merge. */
  takeNewPairs(): Pair[] {
    const pairs = [...this.newPairs.values()];
    this.newPairs.clear();
    return pairs;
  }

  /** Makes the pair a symbol wherever it stands, and returns its text. */
  merge(pair: Pair): string {
    const symbol = this.texts.length;
    this.texts.push(this.texts[pair.left] + this.texts[pair.right]);
    this.lengths.push(pair.length);
    let count = 0;
    // Positions are listed from left to right, so "aaa" becomes "aa", "a", as it does when text is encoded.
    while (pair.first !== NONE) {
      count += this.weightAt[pair.first];
      this.mergeAt(pair.first, symbol);
    }
    this.counts.push(count);
    this.counts[pair.left] -= count;
    this.counts[pair.right] -= count;
    this.total -= count;
    return this.texts[symbol];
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
    let pair = this.newPairs.get(key);
    if (pair === undefined) {
      pair = { id: this.pairs.length, left, right, length, count: 0, first: NONE, last: NONE };
      this.pairs.push(pair);
      this.newPairs.set(key, pair);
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
