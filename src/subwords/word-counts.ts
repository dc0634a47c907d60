import { giveWay } from "../base/pacing.ts";
import { hashOf, StringTable } from "./string-table.ts";
import { forEachWord, marked } from "./words.ts";

/** Words and their counts in a form that passes quickly between threads. */
export interface PackedWords {
  /** Each word is followed by a space. */
  readonly words: string;
  readonly counts: Int32Array;
}

/** How many words are handled between two looks at the clock. */
const WORDS_AT_A_TIME = 256;

/** How often each word occurs: all that a learner of subwords needs to know of a corpus. The order is arbitrary. */
export class WordCounts {
  private readonly words = new StringTable();
  private readonly counts: number[] = [];

  static async of(sentences: Iterable<string>, signal?: AbortSignal): Promise<WordCounts> {
    const words = new WordCounts();
    for (const sentence of sentences) {
      words.addSentence(sentence);
      await giveWay(signal);
    }
    return words;
  }

  addSentence(sentence: string): void {
    forEachWord(sentence, (start, end) => this.add(sentence, start, end, 1));
  }

  addPacked({ words, counts }: PackedWords): void {
    let start = 0;
    for (const count of counts) {
      const end = words.indexOf(" ", start);
      this.add(words, start, end, count);
      start = end + 1;
    }
  }

  /** Visits what the iterator gives, and lets the event loop run meanwhile. */
  async forEach(visit: (word: string, count: number) => void, signal?: AbortSignal): Promise<void> {
    let visited = 0;
    for (const [word, count] of this) {
      visit(word, count);
      if (++visited % WORDS_AT_A_TIME === 0) await giveWay(signal);
    }
  }

  /**
   * These counts with about `mostCharacters` in their words at most, which bounds a learner's memory. A word that is
   * rarer than a threshold t stays with the chance count / t, and then counts t times, so every stretch of text keeps
   * its expected count. Just dropping rare words would leave nothing of a script that is written without spaces.
   */
  async thinned(mostCharacters: number, signal?: AbortSignal): Promise<WordCounts> {
    const { words, counts } = this;
    // Summed in whole numbers, so that the order of the words cannot matter.
    const charactersAt = (threshold: number): number =>
      counts.reduce((sum, count, i) => sum + (words.lengthAt(i) + 1) * Math.min(count, threshold), 0) / threshold;
    let threshold = 1;
    for (; charactersAt(threshold) > mostCharacters; threshold = Math.ceil(1.5 * threshold)) await giveWay(signal);
    if (threshold === 1) return this;

    const kept = new WordCounts();
    for (const [index, count] of counts.entries()) {
      const word = words.at(index);
      // The hash's low bits choose a slot in the table, so its high bits make the draw.
      const draw = (hashOf(word, 0, word.length) >>> 0) / 2 ** 32;
      if (draw * threshold < count) kept.add(word, 0, word.length, Math.max(count, threshold));
      if (index % WORDS_AT_A_TIME === 0) await giveWay(signal);
    }
    return kept;
  }

  /** Each word with its leading "▁", and its count. */
  *[Symbol.iterator](): Generator<[word: string, count: number]> {
    for (const [index, count] of this.counts.entries()) yield [marked(this.words.at(index)), count];
  }

  private add(text: string, start: number, end: number, count: number): void {
    const index = this.words.add(text, start, end);
    if (index === this.counts.length) this.counts.push(count);
    else this.counts[index] += count;
  }
}
