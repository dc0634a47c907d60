import { SENTENCEPIECE_FILE, type SubwordFiles, WORDPIECE_FILE } from "./files.ts";
import { type BpeOptions, learnBpe } from "./learn-bpe.ts";
import { learnWordPieces } from "./learn-wordpiece.ts";
import type { WordCounts } from "./word-counts.ts";

interface SubwordOptions extends BpeOptions {
  kind: "bpe" | "wordpiece";
}

/** Learns one vocabulary for both languages. `size` must be at least MIN_VOCABULARY_SIZE. Only BPE has tags. */
export async function learnSubwords(
  words: WordCounts,
  { kind, size, tags, signal }: SubwordOptions,
): Promise<SubwordFiles> {
  if (kind === "bpe") return { [SENTENCEPIECE_FILE]: await learnBpe(words, { size, tags, signal }) };
  return { [WORDPIECE_FILE]: await learnWordPieces(words, size, signal) };
}
