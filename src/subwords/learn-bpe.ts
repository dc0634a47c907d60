import { DragomanError } from "../base/errors.ts";
import { giveWay } from "../base/pacing.ts";
import { indexPairs } from "./index-pairs.ts";
import { PairMerger } from "./pair-merger.ts";
import { BYTE_PIECES, DEFAULT_SETTINGS, ModelType, type Piece, PieceType, writeSpm } from "./spm-file.ts";
import { WordCounts } from "./word-counts.ts";

const FIXED_PIECES: readonly Piece[] = [
  { text: "<unk>", score: 0, type: PieceType.unknown },
  { text: DEFAULT_SETTINGS.endPiece, score: 0, type: PieceType.control },
  ...BYTE_PIECES.map((text) => ({ text, score: 0, type: PieceType.byte })),
];

/** The two special tokens, the 256 bytes and "▁": enough to spell any text. */
export const MIN_VOCABULARY_SIZE = FIXED_PIECES.length + 1;

export interface BpeOptions {
  /** The number of ids. There are fewer if the text runs out of pairs to merge. */
  size: number;
  /** Such as ">>de<<". They are special tokens, which no text gives and no translation may hold. */
  tags?: readonly string[];
  signal?: AbortSignal;
}

/**
 * Learns a BPE vocabulary with byte fallback from sentences or their words, as the bytes of a SentencePiece model.
 * Their order does not matter.
 */
export async function learnBpe(
  text: WordCounts | Iterable<string>,
  { size, tags = [], signal }: BpeOptions,
): Promise<Uint8Array> {
  const least = MIN_VOCABULARY_SIZE + tags.length;
  if (!Number.isInteger(size) || size < least) {
    throw new DragomanError(
      `A vocabulary size of ${size} will not work: the special tokens, the 256 bytes and the word mark need a piece ` +
        `each. Give a whole number of at least ${least}; a few thousand suit most corpora.`,
    );
  }
  const words = text instanceof WordCounts ? text : await WordCounts.of(text, signal);
  const fixed = [...FIXED_PIECES, ...tags.map((text) => ({ text, score: 0, type: PieceType.control }))];
  // Text may spell a tag, and no two pieces may have one name.
  const texts = (await learnPieces(words, size - fixed.length, signal)).filter((text) => !tags.includes(text));
  // The encoder makes the merge with the highest score first, which replays the order of learning.
  const learned = texts.map((text, rank) => ({ text, score: -rank, type: PieceType.normal }));
  const settings = { ...DEFAULT_SETTINGS, modelType: ModelType.bpe, byteFallback: true };
  return writeSpm({ pieces: [...fixed, ...learned], ...settings });
}

/** At most `room` pieces: the merges in the order they were made, then the single characters. */
async function learnPieces(words: WordCounts, room: number, signal?: AbortSignal): Promise<string[]> {
  const { alphabet, index } = await indexPairs(words, room, signal);
  const merger = new PairMerger(index);
  const merges: string[] = [];
  while (merges.length + alphabet.characters.length < room) {
    const piece = merger.mergeCommonest();
    if (piece === undefined) break;
    merges.push(piece);
    await giveWay(signal);
  }
  return [...merges, ...alphabet.characters];
}
