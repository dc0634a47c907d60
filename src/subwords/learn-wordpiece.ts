import { giveWay } from "../pacing.ts";
import { Alphabet } from "./alphabet.ts";
import { LikelihoodMerger } from "./likelihood-merger.ts";
import { PairIndex } from "./pair-index.ts";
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

async function indexPairs(
  words: WordCounts,
  room: number,
  signal?: AbortSignal,
): Promise<{ alphabet: Alphabet; index: PairIndex }> {
  const characterCounts = new Map<string, number>();
  let totalLength = 0;
  for (const [word, count] of words) {
    for (const character of word) characterCounts.set(character, (characterCounts.get(character) ?? 0) + count);
    totalLength += word.length;
    await giveWay(signal);
  }

  const alphabet = new Alphabet(characterCounts, room);
  const index = new PairIndex(alphabet.characters, totalLength);
  for (const [word, count] of words) {
    for (const run of alphabet.runsOf(word)) index.addRun(run, count);
    await giveWay(signal);
  }
  return { alphabet, index };
}
