import { Alphabet } from "./alphabet.ts";
import { PairIndex } from "./pair-index.ts";
import type { WordCounts } from "./word-counts.ts";

/** Where every learner starts: the characters that get one of `room` pieces, and the words spelt in them. */
export async function indexPairs(
  words: WordCounts,
  room: number,
  signal?: AbortSignal,
): Promise<{ alphabet: Alphabet; index: PairIndex }> {
  const byCodePoint: number[] = [];
  const found: number[] = [];
  let totalLength = 0;
  await words.forEach((word, count) => {
    for (let i = 0; i < word.length; i++) {
      const point = word.codePointAt(i) ?? 0;
      if (point > 0xffff) i++;
      while (byCodePoint.length <= point) byCodePoint.push(0);
      if (byCodePoint[point] === 0) found.push(point);
      byCodePoint[point] += count;
    }
    totalLength += word.length;
  }, signal);

  const alphabet = new Alphabet(new Map(found.map((point) => [String.fromCodePoint(point), byCodePoint[point]])), room);
  const index = new PairIndex(alphabet.characters, totalLength);
  await words.forEach((word, count) => {
    for (const run of alphabet.runsOf(word)) index.addRun(run, count);
  }, signal);
  return { alphabet, index };
}
