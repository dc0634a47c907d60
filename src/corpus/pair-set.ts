import { scramble } from "../base/random.ts";
import type { Pair } from "./pair.ts";

/** Many small tables grow one at a time, so growing never needs room for two copies of the whole. */
const SHARDS = 256;
const FIRST_SLOTS = 16;
const MOST_LOAD = 0.8;
const GROWTH = 1.5;

/** Remembers pairs by 64-bit hashes, in 10 to 15 bytes each. A Set holds 16 million entries at the most. */
export class PairSet {
  /** Two words to a slot. The second is 0 in a free one. */
  private readonly tables = Array.from({ length: SHARDS }, () => new Int32Array(2 * FIRST_SLOTS));
  private readonly sizes = new Int32Array(SHARDS);
  private readonly hash = new Int32Array(2);

  /** Adds a pair, and says whether it is new. */
  add(pair: Pair): boolean {
    const hash = this.hash.fill(1);
    absorb(hash, pair[0]);
    absorb(hash, pair[1]);
    const [first, second] = [scramble(hash[0]) | 0, scramble(hash[1]) | 0 || 1];
    const shard = second & (SHARDS - 1);
    const table = this.tables[shard];
    if (!insert(table, first, second)) return false;
    if (++this.sizes[shard] > (MOST_LOAD * table.length) / 2) this.tables[shard] = grown(table);
    return true;
  }
}

function insert(table: Int32Array, first: number, second: number): boolean {
  let at = 2 * ((first >>> 1) % (table.length >> 1));
  while (table[at + 1] !== 0) {
    if (table[at] === first && table[at + 1] === second) return false;
    at = at + 2 === table.length ? 0 : at + 2;
  }
  table[at] = first;
  table[at + 1] = second;
  return true;
}

function grown(table: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * Math.ceil((GROWTH * table.length) / 2));
  for (let at = 0; at < table.length; at += 2) if (table[at + 1] !== 0) insert(larger, table[at], table[at + 1]);
  return larger;
}

const rotated = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

/** Mixes a text, two characters at a time, and then its length into both words, in the manner of MurmurHash3. */
function absorb(hash: Int32Array, text: string): void {
  let a = hash[0];
  let b = hash[1];
  const last = text.length - 1;
  for (let i = 0; i <= last; i += 2) {
    const word = text.charCodeAt(i) | (i < last ? text.charCodeAt(i + 1) << 16 : 0);
    a = (Math.imul(rotated(a ^ Math.imul(word, 0xcc9e2d51), 15), 0x1b873593) + b) | 0;
    b = (Math.imul(rotated(b ^ Math.imul(word, 0x85ebca6b), 13), 0xc2b2ae35) + a) | 0;
  }
  hash[0] = scramble(a ^ text.length) + b;
  hash[1] = scramble(b) + hash[0];
}
