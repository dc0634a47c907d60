import type { Languages } from "../languages/language.ts";

/** A sentence and its translation. */
export type Pair = readonly [source: string, target: string];

/** What a reader yields: some pairs, and their languages if the file states them. */
export interface PairBatch {
  pairs: Pair[];
  languages?: Languages;
}

/** Some pairs of one of several corpora. */
export interface NumberedBatch {
  /** Its place in their list. */
  readonly corpus: number;
  readonly pairs: Pair[];
}

/** Latin letters and the usual punctuation are in NFC whatever their order, and looking is faster than normalising. */
const MAY_NEED_COMPOSING = /[\u0300-\u200f\u2028-\uffff]/;

const normal = (text: string): string => (MAY_NEED_COMPOSING.test(text) ? text.normalize("NFC") : text).trim();

/** The pair in the one form that every reader gives: composed accents, and no space at the ends. */
export function normalPair(source: string, target: string): Pair {
  return [normal(source), normal(target)];
}

export const turnedPair = ([source, target]: Pair): Pair => [target, source];

/** Joins text that was wrapped over several lines, and perhaps indented. */
export function unwrapped(text: string): string {
  if (!text.includes("\n")) return text;
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter((line) => line !== "").join(" ");
}
