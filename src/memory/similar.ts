/** Finds the wordings that share most with another, in a time that does not grow with their number. */
import { JOINING, UNSPACED } from "../text/letters.ts";
import { commonWords } from "./common-words.ts";

const WORD = new RegExp(`${JOINING}{1,60}|[${UNSPACED}\\ue000-\\ue002]`, "gu");
/** Comparing takes time by the square of this. */
const MOST_WORDS = 200;
const MOST_VISITS = 4000;
const MOST_COMPARED = 16;

const wordsOf = (wording: string): string[] => wording.match(WORD) ?? [];
const lengthOf = (words: readonly string[]): number => words.reduce((sum, word) => sum + word.length + 1, 0);

/** From 0 to 1: the share of both that is the same words in the same order. */
function similarity(a: readonly string[], b: readonly string[]): number {
  return (2 * lengthOf(commonWords(a, b).map(([i]) => a[i]))) / (lengthOf(a) + lengthOf(b));
}

export class WordingIndex {
  private readonly entries: { wording: string; length: number }[] = [];
  private readonly byWord = new Map<string, number[]>();

  add(wording: string): void {
    const words = wordsOf(wording);
    if (words.length > MOST_WORDS) return;
    for (const word of new Set(words)) {
      if (!this.byWord.has(word)) this.byWord.set(word, []);
      this.byWord.get(word)?.push(this.entries.length);
    }
    this.entries.push({ wording, length: lengthOf(words) });
  }

  /** The latest wordings that hold a word. */
  holding(word: string, most: number): string[] {
    return (this.byWord.get(word) ?? []).slice(-most).map((id) => this.entries[id].wording);
  }

  /** The nearest first, and of two that are as near, the later. */
  nearest(wording: string): { wording: string; similarity: number }[] {
    const words = wordsOf(wording);
    if (words.length > MOST_WORDS) return [];
    // The rarest words say most, and have the fewest entries to visit.
    const lists = [...new Set(words)].map((word) => ({ word, ids: this.byWord.get(word) ?? [] }));
    const shared = new Map<number, number>();
    let visits = MOST_VISITS;
    for (const { word, ids } of lists.sort((a, b) => a.ids.length - b.ids.length)) {
      const weight = (word.length + 1) * Math.log(1 + this.entries.length / ids.length);
      for (const id of ids.slice(Math.max(0, ids.length - visits))) shared.set(id, (shared.get(id) ?? 0) + weight);
      visits = Math.max(0, visits - ids.length);
    }
    const length = lengthOf(words);
    return Array.from(shared, ([id, common]) => ({ id, promise: common / (length + this.entries[id].length) }))
      .sort((a, b) => b.promise - a.promise || b.id - a.id)
      .slice(0, MOST_COMPARED)
      .map(({ id }) => this.entries[id].wording)
      .map((other) => ({ wording: other, similarity: similarity(words, wordsOf(other)) }))
      .sort((a, b) => b.similarity - a.similarity);
  }
}
