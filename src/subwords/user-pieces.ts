import { PieceTrie } from "./piece-trie.ts";
import { type Piece, PieceType } from "./spm-file.ts";
import { ABSENT } from "./string-table.ts";

/** A model's user-defined pieces. Normalisation leaves them as they are, and BPE neither cuts nor extends them. */
export class UserPieces {
  /** Most models have none. */
  private readonly trie: PieceTrie | undefined;

  constructor(private readonly pieces: readonly Piece[]) {
    if (pieces.some(({ type }) => type === PieceType.userDefined)) {
      this.trie = new PieceTrie(pieces.map(({ text, type }) => (type === PieceType.userDefined ? text : "")));
    }
  }

  /** The length of the longest one at `start`, or 0. */
  lengthAt(text: string, start: number): number {
    const id = this.trie?.longestAt(text, start) ?? ABSENT;
    return id === ABSENT ? 0 : this.pieces[id].text.length;
  }

  /** The ids of a word, where `split` gives those of the stretches between user-defined pieces. */
  splitRound(word: string, split: (stretch: string) => number[]): number[] {
    if (this.trie === undefined) return split(word);
    const parts: number[][] = [];
    let done = 0;
    for (let start = 0; start < word.length; start = Math.max(start + 1, done)) {
      const id = this.trie.longestAt(word, start);
      if (id === ABSENT) continue;
      parts.push(split(word.slice(done, start)), [id]);
      done = start + this.pieces[id].text.length;
    }
    return [...parts.flat(), ...split(word.slice(done))];
  }
}
