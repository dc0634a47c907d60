/** Whether pairs run the other way round than they are said to. */
import { baseLanguage, type Languages, localeOf } from "../../languages/language.ts";
import type { Pair } from "../pair.ts";
import { isSpelt, wordsOf } from "./words.ts";

/** A detector needs more than a short sentence, so it is given several at a time. */
const SENTENCES_IN_A_TEXT = 4;
const TEXTS = 12;
/** Evidence for one way must be this many times that for the other. */
const LEAD = 3;

/** Whether the backward way leads. Undefined if neither does. */
const verdictOf = (forward: number, backward: number, least: number): boolean | undefined =>
  backward >= Math.max(least, LEAD * forward) ? true : forward >= Math.max(least, LEAD * backward) ? false : undefined;

/** How many texts are as they should be, and how many as the other side should be. */
function tally(texts: readonly string[][], isIn: (text: string, side: number) => boolean): boolean | undefined {
  const count = (turn: number): number =>
    texts.flatMap((sides) => sides.filter((text, side) => isIn(text, side ^ turn))).length;
  return verdictOf(count(0), count(1), 0.7 * texts.length);
}

/** Unicode names some of the scripts that Intl does only by their parts. */
const SCRIPT_PARTS: Readonly<Record<string, string>> = { Hans: "Han", Hant: "Han", Jpan: "Hiragana", Kore: "Hangul" };

function lettersOf(language: string): RegExp | undefined {
  const script = localeOf(language)?.script;
  try {
    return script ? new RegExp(`\\p{sc=${SCRIPT_PARTS[script] ?? script}}`, "gu") : undefined;
  } catch {
    return undefined;
  }
}

/**
 * By their scripts, or else by a detector, for which one known language of the two is enough. Undefined if that does
 * not tell.
 */
export async function runsBackwards(
  pairs: readonly Pair[],
  { source, target }: Languages,
): Promise<boolean | undefined> {
  const step = Math.max(1, Math.floor(pairs.length / (TEXTS * SENTENCES_IN_A_TEXT)));
  const spread = pairs.filter((_, i) => i % step === 0);
  const texts = Array.from({ length: Math.floor(spread.length / SENTENCES_IN_A_TEXT) }, (_, i) => {
    const some = spread.slice(i * SENTENCES_IN_A_TEXT, (i + 1) * SENTENCES_IN_A_TEXT);
    return [0, 1].map((side) => some.map((pair) => pair[side].slice(0, 200)).join(" "));
  });
  const scripts = [source, target].map(lettersOf);
  if (texts.length < 3 || scripts.every((script) => !script)) return undefined;
  const inScript = (text: string, side: number): boolean =>
    (text.match(scripts[side] ?? /$^/)?.length ?? 0) > text.length / 5;
  const byScript = tally(texts, inScript);
  if (byScript !== undefined && scripts.every(Boolean)) return byScript;

  const { eld } = await import("../../languages/eld-library.ts");
  const codes = [source, target].map(baseLanguage);
  const detected = texts.map((sides) => sides.map((text) => baseLanguage(eld.detect(text).language)));
  return tally(detected, (language, side) => language === codes[side]);
}

/** The same by the words of other pairs that run the right way, which serves for any languages. */
export function runsAgainst(pairs: readonly Pair[], others: readonly Pair[]): boolean | undefined {
  const wordsOn = (all: readonly Pair[], side: number): string[] =>
    all.flatMap((pair) => wordsOf(pair[side]).filter(isSpelt));
  const known = [0, 1].map((side) => new Set(wordsOn(others, side)));
  const own = [0, 1].map((side) => wordsOn(pairs, side));
  const count = (turn: number): number =>
    own.flatMap((words, side) =>
      words.filter((word) => known[side ^ turn].has(word) && !known[side ^ turn ^ 1].has(word)),
    ).length;
  return verdictOf(count(0), count(1), Math.max(20, own.flat().length / 20));
}
