import { Heap } from "./heap.ts";
import { ABSENT } from "./string-table.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** A candidate merge is the one number rank * POSITIONS + position: the best comes first, and then the leftmost. */
const POSITIONS = 2 ** 30;

/**
 * Splits words as SentencePiece's BPE does: from single characters, it keeps joining the two neighbours that together
 * spell the piece with the highest score. A word of n characters takes O(n log n).
 */
export class BpeSplitter {
  /** By id: 0 for the highest score. Equal scores have equal ranks. */
  private readonly ranks: Int32Array;
  private readonly candidates = new Heap<number>((a, b) => a < b);

  // By the position in the word at which a part starts. Kept between words, since most are short.
  private partEnd = new Int32Array();
  private previousPart = new Int32Array();
  /** The rank of the merge with the next part, or ABSENT. A candidate that disagrees is out of date. */
  private mergeRank = new Int32Array();

  constructor(private readonly vocabulary: Vocabulary) {
    const scores = vocabulary.pieces.map(({ score }) => score);
    const rankOfScore = new Map(scores.toSorted((a, b) => b - a).map((score, rank) => [score, rank]));
    this.ranks = Int32Array.from(scores, (score) => rankOfScore.get(score) ?? ABSENT);
  }

  /** The ids of one word, which starts with "▁". */
  split(word: string): number[] {
    this.cutIntoCharacters(word);
    for (let best = this.candidates.pop(); best !== undefined; best = this.candidates.pop()) {
      const rank = Math.floor(best / POSITIONS);
      const start = (best - rank * POSITIONS) | 0;
      if (this.mergeRank[start] === rank) this.merge(word, start);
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
      this.mergeRank = new Int32Array(word.length + 1);
    }
    let start = 0;
    for (const character of word) {
      const end = start + character.length;
      this.partEnd[start] = end;
      this.previousPart[end] = start;
      this.mergeRank[start] = ABSENT;
      if (start > 0) this.offerMerge(word, this.previousPart[start]);
      start = end;
    }
  }

  private merge(word: string, start: number): void {
    const middle = this.partEnd[start];
    const end = this.partEnd[middle];
    this.partEnd[start] = end;
    this.previousPart[end] = start;
    this.mergeRank[start] = ABSENT;
    this.mergeRank[middle] = ABSENT;
    if (start > 0) this.offerMerge(word, this.previousPart[start]);
    if (end < word.length) this.offerMerge(word, start);
  }

  private offerMerge(word: string, start: number): void {
    const id = this.vocabulary.find(word, start, this.partEnd[this.partEnd[start]]);
    this.mergeRank[start] = id === ABSENT ? ABSENT : this.ranks[id];
    if (id !== ABSENT) this.candidates.push(this.ranks[id] * POSITIONS + start);
  }
}
