import { ROOT } from "./piece-trie.ts";
import { bytesOf, characterEnd } from "./spelling.ts";
import { type Piece, PieceType } from "./spm-file.ts";
import { ABSENT } from "./string-table.ts";
import type { Vocabulary } from "./vocabulary.ts";

// SentencePiece's constants. Sums are rounded to float32 as there, because the rounding decides near ties.
const UNKNOWN_PENALTY = 10;
const USER_DEFINED_BONUS_PER_BYTE = 0.1;
const RECENTRING_THRESHOLD = 100_000;

/** NaN for a piece that text never gives. */
function scoreOf({ text, score, type }: Piece): number {
  if (type === PieceType.normal) return score;
  return type === PieceType.userDefined ? USER_DEFINED_BONUS_PER_BYTE * (bytesOf(text).length - 1) : Number.NaN;
}

/** Splits text into the pieces with the highest sum of log-probabilities (Kudo, 2018), by Viterbi's algorithm. */
export class UnigramSplitter {
  private readonly scores: Float32Array;
  private readonly unknownScore: number;

  constructor(private readonly vocabulary: Vocabulary) {
    const { pieces } = vocabulary;
    this.scores = new Float32Array(pieces.length);
    let lowest = Infinity;
    for (let id = 0; id < pieces.length; id++) {
      const piece = pieces[id];
      this.scores[id] = scoreOf(piece);
      if (piece.type === PieceType.normal && piece.score < lowest) lowest = piece.score;
    }
    this.unknownScore = Math.fround(lowest - UNKNOWN_PENALTY);
  }

  /** The ids of a whole marked text. Word by word would not do: the sum so far changes how later sums are rounded. */
  split(text: string): number[] {
    const { lastIds, lastLengths } = this.bestPaths(text);
    const ends: number[] = [];
    for (let end = text.length; end > 0; end -= lastLengths[end]) ends.push(end);

    const tokens: number[] = [];
    for (const end of ends.reverse()) {
      if (lastIds[end] === ABSENT) this.vocabulary.appendFallback(text.slice(end - lastLengths[end], end), tokens);
      else tokens.push(lastIds[end]);
    }
    return tokens;
  }

  /** For each place in the text, the last piece of the best split up to there. Among equals, the longest. */
  private bestPaths(text: string): { lastIds: Int32Array; lastLengths: Uint16Array } {
    const [{ trie }, scores] = [this.vocabulary, this.scores];
    const sums = new Float32Array(text.length + 1);
    const lastIds = new Int32Array(text.length + 1);
    const lastLengths = new Uint16Array(text.length + 1);
    let furthest = 0;
    const offer = (start: number, end: number, id: number, score: number): void => {
      const sum = Math.fround(sums[start] + score);
      if (lastLengths[end] > 0 && !(sum > sums[end])) return;
      sums[end] = sum;
      lastIds[end] = id;
      lastLengths[end] = end - start;
      furthest = Math.max(furthest, end);
    };

    for (let start = 0, next = 0; start < text.length; start = next) {
      next = characterEnd(text, start);
      const sum = sums[start];
      if (Math.abs(sum) > RECENTRING_THRESHOLD) for (let i = start; i <= furthest; i++) sums[i] -= sum;

      let characterIsPiece = false;
      for (let node = ROOT, end = start; end < text.length; ) {
        node = trie.child(node, text.charCodeAt(end++));
        if (node === ABSENT) break;
        const id = trie.idAt(node);
        if (id === ABSENT || Number.isNaN(scores[id])) continue;
        offer(start, end, id, scores[id]);
        characterIsPiece ||= end === next;
      }
      if (!characterIsPiece) offer(start, next, ABSENT, this.unknownScore);
    }
    return { lastIds, lastLengths };
  }
}
