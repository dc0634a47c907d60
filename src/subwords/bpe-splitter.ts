import { Heap } from "./heap.ts";
import { ABSENT } from "./string-table.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** Equal to no score. */
export const NO_MERGE = Number.NaN;

/** The score of joining word[start .. middle] and word[middle .. end], or NO_MERGE. */
type MergeScore = (word: string, start: number, middle: number, end: number) => number;

/** SentencePiece's rule: any two neighbours that spell a piece may merge, with that piece's score. */
export const byPieceScore =
  (vocabulary: Vocabulary): MergeScore =>
  (word, start, _middle, end) => {
    const id = vocabulary.find(word, start, end);
    return id === ABSENT ? NO_MERGE : vocabulary.pieces[id].score;
  };

/**
 * Splits words by BPE: from single characters, it keeps joining the two neighbours whose merge has the highest score.
 * A word of n characters takes O(n log n).
 */
export class BpeSplitter {
  /** The parts that could merge with the next, by score; the leftmost among equals. */
  private readonly candidates = new Heap((a, b) => a < b);

  // By the position in the word at which a part starts. Kept between words, since most are short.
  private partEnd = new Int32Array();
  private previousPart = new Int32Array();
  /** The score of the merge with the next part. A candidate that disagrees is out of date. */
  private mergeScore = new Float64Array();

  constructor(
    private readonly vocabulary: Pick<Vocabulary, "find" | "appendFallback">,
    private readonly scoreOf: MergeScore,
  ) {}

  /** The ids of one word, with its mark. */
  split(word: string): number[] {
    this.cutIntoCharacters(word);
    while (this.candidates.size > 0) {
      const score = this.candidates.topPriority;
      const start = this.candidates.pop();
      if (this.mergeScore[start] === score) this.merge(word, start);
    }

    const tokens: number[] = [];
    for (let start = 0; start < word.length; start = this.partEnd[start]) {
      const id = this.vocabulary.find(word, start, this.partEnd[start]);
      if (id === ABSENT) this.vocabulary.appendFallback(word.slice(start, this.partEnd[start]), tokens);
      else tokens.push(id);
    }
    return tokens;
  }

  private cutIntoCharacters(word: string): void {
    if (this.partEnd.length <= word.length) {
      this.partEnd = new Int32Array(word.length + 1);
      this.previousPart = new Int32Array(word.length + 1);
      this.mergeScore = new Float64Array(word.length + 1);
    }
    let start = 0;
    for (const character of word) {
      const end = start + character.length;
      this.partEnd[start] = end;
      this.previousPart[end] = start;
      this.mergeScore[start] = NO_MERGE;
      if (start > 0) this.offerMerge(word, this.previousPart[start]);
      start = end;
    }
  }

  private merge(word: string, start: number): void {
    const middle = this.partEnd[start];
    const end = this.partEnd[middle];
    this.partEnd[start] = end;
    this.previousPart[end] = start;
    this.mergeScore[start] = NO_MERGE;
    this.mergeScore[middle] = NO_MERGE;
    if (start > 0) this.offerMerge(word, this.previousPart[start]);
    if (end < word.length) this.offerMerge(word, start);
  }

  private offerMerge(word: string, start: number): void {
    const middle = this.partEnd[start];
    const score = this.scoreOf(word, start, middle, this.partEnd[middle]);
    this.mergeScore[start] = score;
    if (!Number.isNaN(score)) this.candidates.push(start, score);
  }
}
