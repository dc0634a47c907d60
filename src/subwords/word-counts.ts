import { StringTable } from "./string-table.ts";
import { forEachWord, marked } from "./words.ts";

/** How often each word occurs: all that BPE needs to know of a corpus. */
export class WordCounts {
  private readonly words = new StringTable();
  private readonly counts: number[] = [];

  addSentence(sentence: string): void {
    const { words, counts } = this;
    forEachWord(sentence, (start, end) => {
      const index = words.add(sentence, start, end);
      if (index === counts.length) counts.push(1);
      else counts[index]++;
    });
  }

  /** Each word with its leading "▁", and its count. */
  *[Symbol.iterator](): Generator<[word: string, count: number]> {
    for (const [index, count] of this.counts.entries()) yield [marked(this.words.at(index)), count];
  }
}
