import { StringTable } from "./string-table.ts";
import { forEachWord, marked } from "./words.ts";

/** Longer words seldom come again. */
const MAX_CACHED_WORD_LENGTH = 48;

/** Encodes text word by word, and remembers the splits: most words of a text have been seen before. */
export class CachedEncoder {
  private words = new StringTable();
  /** The ids of word i are tokens[starts[i] .. starts[i + 1]]. */
  private tokens: number[] = [];
  private starts: number[] = [0];

  /** The cache is emptied when it holds `capacity` tokens; the common words are soon back. */
  constructor(
    private readonly split: (markedWord: string) => number[],
    private readonly capacity: number = 2 ** 20,
  ) {}

  encode(text: string): number[] {
    const encoded: number[] = [];
    forEachWord(text, (start, end) => {
      if (end - start > MAX_CACHED_WORD_LENGTH) {
        for (const token of this.split(marked(text.slice(start, end)))) encoded.push(token);
      } else {
        const word = this.remember(text, start, end);
        for (let i = this.starts[word]; i < this.starts[word + 1]; i++) encoded.push(this.tokens[i]);
      }
    });
    return encoded;
  }

  /** The index in the cache of the word text[start .. end]. */
  private remember(text: string, start: number, end: number): number {
    if (this.tokens.length >= this.capacity) {
      this.words = new StringTable();
      this.tokens = [];
      this.starts = [0];
    }
    const word = this.words.add(text, start, end);
    if (word === this.starts.length - 1) {
      this.tokens.push(...this.split(marked(text.slice(start, end))));
      this.starts.push(this.tokens.length);
    }
    return word;
  }
}
