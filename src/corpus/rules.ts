import { counted, formatNumber } from "../base/wording.ts";
import type { CleaningOptions } from "./options.ts";
import type { Pair } from "./pair.ts";
import { PairSet } from "./pair-set.ts";

/** What only the filter finds. */
export const NOISES = ["copied", "wrongLanguage", "swapped", "shifted"] as const;
export type Noise = (typeof NOISES)[number];

/** Why a pair is dropped. The first reason that applies is the one counted. */
export const REASONS = ["empty", "tooLong", "lopsided", "duplicate", ...NOISES] as const;
export type Reason = (typeof REASONS)[number];

export const NOISE_WORDING: Readonly<Record<Noise, string>> = {
  copied: "with one side copied from the other",
  wrongLanguage: "with a side in the wrong language",
  swapped: "with the sides swapped",
  shifted: "whose sides do not match, as when lines are shifted",
};

/** Validation and test text loses only pairs with an empty side. Spread this over the user's options. */
export const VALIDATION_CLEANING: CleaningOptions = {
  maxCharacters: 0,
  maxRatio: 0,
  keepDuplicates: true,
  keepEmpty: false,
  filter: false,
};

const DEFAULT_MAX_CHARACTERS = 2000;
const DEFAULT_MAX_RATIO = 3;
/** A shorter side counts as this long, because "Bye!" may well be "Bis zum nächsten Mal!". */
export const SHORTEST_COMPARED = 15;

/** Judges the pairs of one pass in turn: it gives the reason to drop one, if there is any. */
export function newJudge(options: CleaningOptions): (pair: Pair) => Reason | undefined {
  const { maxCharacters = DEFAULT_MAX_CHARACTERS, maxRatio = DEFAULT_MAX_RATIO, keepEmpty } = options;
  const seen = options.keepDuplicates ? undefined : new PairSet();
  return (pair) => {
    const [source, target] = pair;
    const hasEmptySide = source === "" || target === "";
    if (hasEmptySide && !keepEmpty) return "empty";
    if (maxCharacters > 0 && Math.max(source.length, target.length) > maxCharacters) return "tooLong";
    if (maxRatio > 0 && !hasEmptySide && isLopsided(source, target, maxRatio)) return "lopsided";
    return seen && !seen.add(pair) ? "duplicate" : undefined;
  };
}

function isLopsided(source: string, target: string, maxRatio: number): boolean {
  const differ = (a: number, b: number): boolean =>
    Math.max(a, b) > maxRatio * Math.max(Math.min(a, b), SHORTEST_COMPARED);
  return differ(source.length, target.length) && differ(lengthInLetters(source), lengthInLetters(target));
}

/** A Han character says about as much as four letters do, and a sign for a syllable as much as two. */
function lengthInLetters(text: string): number {
  const han = text.match(/\p{sc=Han}/gu)?.length ?? 0;
  const syllables = text.match(/[\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Ethiopic}]/gu)?.length ?? 0;
  return text.length + 3 * han + syllables;
}

/** Says how many pairs a rule dropped, and names the flag that changes it. */
export function describeDrops(reason: Reason, count: number, options: CleaningOptions): string {
  const { maxCharacters = DEFAULT_MAX_CHARACTERS, maxRatio = DEFAULT_MAX_RATIO } = options;
  const why = {
    empty: "with an empty side",
    tooLong: `with a side of over ${formatNumber(maxCharacters)} characters (see --max-characters)`,
    lopsided: `with one side over ${maxRatio} times as long as the other (see --max-ratio)`,
    duplicate: "that came before (see --keep-duplicates)",
    ...NOISE_WORDING,
  };
  return `Left out ${counted(count, "pair")} ${why[reason]}.`;
}
