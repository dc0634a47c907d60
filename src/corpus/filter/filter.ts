/** Finds pairs that are no translations, by what it learns from a sample of the corpus itself. */
import { giveWay } from "../../base/pacing.ts";
import type { Languages } from "../../languages/language.ts";
import type { Pair } from "../pair.ts";
import type { Noise } from "../rules.ts";
import { MOST_STEMS } from "./lexicon.ts";
import { learnMismatch } from "./matching.ts";
import { runsBackwards } from "./orientation.ts";
import { Sample } from "./sample.ts";
import { SideLanguages } from "./side-languages.ts";
import { isSpelt, wordPairOf, wordsOf } from "./words.ts";

/** Between a source word and a target word, in the sample. These bound the filter's memory. */
const MOST_LINKS = 8e6;
/** What holding a pair costs beside its links, in links. */
const LINKS_A_PAIR = 100;
const BYTES_A_WORD = 6;
/** With fewer, there is too little to learn from. */
const FEWEST_PAIRS = 100;

const wordsIn = (text: string): number => Math.min(MOST_STEMS, Buffer.byteLength(text) / BYTES_A_WORD);

export const newSample = (): Sample =>
  new Sample(MOST_LINKS, ([source, target]) => LINKS_A_PAIR + wordsIn(source) * wordsIn(target));

export interface FilterContext {
  readonly languages?: Languages;
  /** Whether the survey found a shift. If then no pair looks true, none is. */
  readonly isShifted: boolean;
  readonly signal?: AbortSignal;
  readonly onNotice?: (message: string) => void;
}

export type NoiseJudge = (pair: Pair) => Noise | undefined;

const isWhole = (pair: Pair): boolean => !pair.includes("");

export async function learnFilter(sample: Sample, context: FilterContext): Promise<NoiseJudge> {
  const { languages, isShifted, signal, onNotice } = context;
  const sampled = sample.pairs.filter(isWhole);
  if (sampled.length < FEWEST_PAIRS) {
    onNotice?.(`With fewer than ${FEWEST_PAIRS} pairs to learn from, the filter finds only copies.`);
    return (pair) => {
      const [source, target] = pair.map((text) => wordsOf(text).filter(isSpelt));
      return source.length >= 3 && source.join() === target.join() ? "copied" : undefined;
    };
  }
  const words = sampled.map(wordPairOf);
  let sides = await SideLanguages.learn(words, signal);
  const usual = sampled.filter((_, i) => i % Math.ceil(words.length / 500) === 0 && !sides.faultOf(words[i]));
  if (languages && (await runsBackwards(usual, languages))) sides = sides.turnedRound();
  await giveWay(signal);

  const sound = words.filter((pair) => !sides.faultOf(pair));
  const learned = sound.length < FEWEST_PAIRS / 2 ? () => false : await learnMismatch(sound, signal);
  if (!learned && !isShifted) {
    onNotice?.(
      "The sides match no better than unrelated lines do, so the filter cannot tell which pairs are shifted. " +
        "Check that they are translations.",
    );
  }
  const isMismatch = learned ?? (() => isShifted);
  return (pair) => {
    if (!isWhole(pair)) return undefined;
    const each = wordPairOf(pair);
    return sides.faultOf(each) ?? (isMismatch(each) ? "shifted" : undefined);
  };
}
