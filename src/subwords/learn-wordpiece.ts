import { giveWay } from "../base/pacing.ts";
import { indexPairs } from "./index-pairs.ts";
import { LikelihoodMerger } from "./likelihood-merger.ts";
import type { WordCounts } from "./word-counts.ts";
import { FIRST_LEARNED_ID, isByte, writeWordPieces } from "./wordpiece-file.ts";

/** Learns at most `size` word-pieces, as the bytes of a tokenizer.json. */
export async function learnWordPieces(words: WordCounts, size: number, signal?: AbortSignal): Promise<Uint8Array> {
  const room = size - FIRST_LEARNED_ID;
  const { alphabet, index } = await indexPairs(words, room, signal);
  const characters = alphabet.characters.filter((character) => !isByte(character));
  const merger = new LikelihoodMerger(index);
  const merges: string[] = [];
  while (merges.length + characters.length < room) {
    const piece = merger.mergeBest();
    if (piece === undefined) break;
    merges.push(piece);
    await giveWay(signal);
  }
  return writeWordPieces([...merges, ...characters]);
}
