import type { PackedWords } from "../../subwords/word-counts.ts";
import { WORD_MARK } from "../../subwords/words.ts";

const SPACE = 0x20;
/** A slot is four numbers: two hashes, a count, and the word's index. An empty one has the count 0. */
const SLOT = 4;
/** A word that was found is three numbers: two hashes, and where it ends. */
const FOUND = 3;
/** Far below the longest string, and quick enough to add up between two turns of the event loop. */
const PACKED_BYTES = 2 ** 20;

/**
 * Counts the words of cleaned text in its UTF-8, which spares decoding it. A word is known by
 * 64 bits of hash alone, so each byte is read once and each word touches one line of memory.
 */
export class WordCounter {
  private size = 0;
  /** Open addressing, at most half full. */
  private slots = new Int32Array(SLOT * 1024);
  /** The different words in order, each followed by a space. */
  private spellings = Buffer.alloc(1024);
  private used = 0;
  private readonly found = new Int32Array(FOUND * 1024);

  /** Every word must be followed by a space, a tab or a line end. */
  add(text: Buffer): void {
    const bytes = text.includes(WORD_MARK) ? Buffer.from(text.toString().replaceAll(WORD_MARK, " ")) : text;
    // With the hashes at hand, the processor can wait for many slots at once.
    for (let next = 0; next < bytes.length; ) {
      const { found } = this;
      const count = hashWords(bytes, next, found);
      if (count === 0) throw new RangeError("the text ends within a word");
      for (let i = 0; i < count; i += FOUND) {
        const start = next;
        const end = found[i + 2];
        next = end + 1;
        if (end === start) continue;
        const slot = slotOf(this.slots, found[i], found[i + 1]);
        if (this.slots[slot + 2]++ === 0) this.addWord(slot, found[i], found[i + 1], bytes.subarray(start, end));
      }
    }
  }

  *packed(): Generator<PackedWords> {
    const { slots, spellings } = this;
    const counts = new Int32Array(this.size);
    for (let slot = 0; slot < slots.length; slot += SLOT)
      if (slots[slot + 2] > 0) counts[slots[slot + 3]] = slots[slot + 2];
    for (let start = 0, word = 0; start < this.used; ) {
      const firstWord = word;
      let end = start;
      for (; end < this.used && end - start < PACKED_BYTES; word++) while (spellings[end++] !== SPACE);
      yield { words: spellings.toString("utf8", start, end), counts: counts.slice(firstWord, word) };
      start = end;
    }
  }

  private addWord(slot: number, first: number, second: number, word: Uint8Array): void {
    this.slots[slot] = first;
    this.slots[slot + 1] = second;
    this.slots[slot + 3] = this.size++;
    const end = this.used + word.length + 1;
    if (end > this.spellings.length) this.spellings = Buffer.concat([this.spellings], Math.ceil(1.5 * end));
    this.spellings.set(word, this.used);
    this.spellings[end - 1] = SPACE;
    this.used = end;
    if (2 * SLOT * this.size > this.slots.length) this.doubleSlots();
  }

  private doubleSlots(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from + 2] === 0) continue;
      const slot = slotOf(this.slots, old[from], old[from + 1]);
      for (let i = 0; i < SLOT; i++) this.slots[slot + i] = old[from + i];
    }
  }
}

/** Fills `found` with the words from `start` on, empty ones too, and returns how many numbers that took. */
function hashWords(bytes: Uint8Array, start: number, found: Int32Array): number {
  let count = 0;
  let first = 0;
  let second = 0;
  // It has no branch on the byte, since no processor can guess where a word ends.
  for (let i = start; i < bytes.length && count < found.length; i++) {
    const byte = bytes[i];
    const inWord = (SPACE - byte) >> 31; // all ones or all zeros
    found[count] = first;
    found[count + 1] = second;
    found[count + 2] = i;
    count += FOUND & ~inWord;
    first = Math.imul(first ^ byte, 0x01000193) & inWord;
    second = Math.imul((second << 5) ^ (second >>> 27) ^ byte, 0x9e3779b9) & inWord;
  }
  return count;
}

/** The slot that has these hashes, or the empty one where they belong. */
function slotOf(slots: Int32Array, first: number, second: number): number {
  const mask = slots.length - SLOT;
  let slot = (second ^ (second >>> 15) ^ (first << 2)) & mask;
  while (slots[slot + 2] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second)) slot = (slot + SLOT) & mask;
  return slot;
}
