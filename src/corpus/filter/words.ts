/** Cuts text of any script into words, with no knowledge of its language. */
import type { Pair } from "../pair.ts";

const SYLLABIC = String.raw`\p{scx=Hiragana}\p{scx=Katakana}`;
const UNSPACED = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** Where no spaces part the words, a character or two stand in for one. */
const WORD = new RegExp(
  String.raw`\p{sc=Han}|(?=\p{L})(?:[${SYLLABIC}]{1,2}|[${UNSPACED}]\p{M}*)|` +
    String.raw`(?:(?![\p{sc=Han}${SYLLABIC}${UNSPACED}])[\p{L}\p{M}]){1,40}|\p{Nd}{1,40}|[?!:(%]`,
  "gu",
);
/** The same for text that has none of those scripts, and several times as fast. */
const SPACED_WORD = /[\p{L}\p{M}]{1,40}|\p{Nd}{1,40}|[?!:(%]/gu;
const MAY_LACK_SPACES = /[\u0e00-\u17ff\u2e80-\uffff]/;
/** Soft hyphens and joiners stand within words. */
const INVISIBLE = /[\u00ad\u200c\u2060]|\u200d/g;
/** A paragraph is judged by its start. */
const MOST_CHARACTERS = 600;

export interface WordPair {
  /** In small letters, with numbers and the punctuation that a translation keeps. */
  readonly sides: readonly [string[], string[]];
  /** In characters. */
  readonly lengths: readonly [number, number];
}

export const wordsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .replace(INVISIBLE, "")
    .match(MAY_LACK_SPACES.test(text) ? WORD : SPACED_WORD) ?? [];

export function wordPairOf([source, target]: Pair): WordPair {
  const share = Math.min(1, MOST_CHARACTERS / Math.max(source.length, target.length));
  const start = (text: string): string[] => wordsOf(share < 1 ? text.slice(0, Math.ceil(share * text.length)) : text);
  return { sides: [start(source), start(target)], lengths: [source.length, target.length] };
}

export const isSpelt = (word: string): boolean => word > "?";

/** The source of one pair with the target of another. */
export const crossed = (first: WordPair, second: WordPair): WordPair => ({
  sides: [first.sides[0], second.sides[1]],
  lengths: [first.lengths[0], second.lengths[1]],
});
