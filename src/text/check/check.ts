/** Reads what the model wrote for a sentence, mends it, and finds what it lost. */
import type { Hypothesis } from "../../search/beam.ts";
import type { Outcome } from "../document.ts";
import { needsNoSpaces } from "../letters.ts";
import type { Sentence, Shown } from "../protect/sentence.ts";
import { type Located, locate } from "../protect/stand-ins.ts";
import type { SteeredModel } from "../steer/steered-model.ts";
import { withoutLoops } from "./loops.ts";
import type { Spelt } from "./lost-letters.ts";
import { isCommonWord, withAlignedTerms, withoutInventions } from "./repair.ts";

/** From this many tokens on, a translation with less than this share of the source's length may have lost a clause. */
const SHORTFALL = { tokens: 16, share: 0.7 };
/** How much longer than the whole the translations of its halves must be, to show that the whole had left words out. */
const LEAST_GAIN = 1.3;

/** A hypothesis as text, with what was found in it. */
export interface Reading extends Located, Spelt {
  readonly hypothesis: Hypothesis;
  readonly length: number;
  readonly loops: boolean;
}

export interface Attempt extends Shown {
  /** Best first. */
  readonly readings: readonly Reading[];
}

export async function checked(
  hypotheses: readonly Hypothesis[],
  shown: Shown,
  sentence: Sentence,
  steered: SteeredModel,
): Promise<Attempt> {
  const { draft, standIns } = shown;
  const unwanted = sentence.unwanted();
  const readings = hypotheses.map((hypothesis): Reading => {
    const tokens = withoutLoops(hypothesis.tokens, shown.ids, (unit) => steered.model.subwords.target.decode(unit));
    const { text: written, doubtful } = steered.read(tokens, shown.text);
    const text = shown.undress(withoutInventions(written, shown.text, unwanted));
    const loops = tokens !== hypothesis.tokens;
    return { hypothesis, text, length: tokens.length, loops, doubtful, ...locate(text, standIns) };
  });
  const [best] = readings;
  if (best.failed.some((slot) => isCommonWord(standIns[slot]))) {
    const alignment = await steered.align(draft, { text: best.text, slots: best.found });
    readings[0] = { ...best, ...withAlignedTerms(best, standIns, alignment) };
  }
  return { ...shown, readings };
}

/** Losing a term or number itself is worse than losing a stand-in. */
export const failuresOf = ({ readings: [{ failed }], standIns }: Attempt): number =>
  failed.reduce((sum, slot) => sum + (standIns[slot].isPlain ? 1.5 : 1), 0);

/** Languages differ in both tokens and characters, so a translation must fall short in both. */
export function seemsShort({ draft, ids, readings: [{ hypothesis, loops, length, text }] }: Attempt): boolean {
  if (ids.length < SHORTFALL.tokens || (hypothesis.cut && !loops)) return false;
  const hasFewCharacters = text.length < SHORTFALL.share * draft.text.length || needsNoSpaces(draft.text);
  return hasFewCharacters && length < SHORTFALL.share * ids.length;
}

/** A model that reads a prefix may take the "summarize: " that starts a sentence for more of it, and leave that out. */
export const lacksLead = ({ draft, readings: [{ text }] }: Attempt): boolean =>
  /^[^:]{1,40}: \S/.test(draft.text) && !text.includes(":");

/** Output that never came to an end is babble, and does not count. */
const lengthOf = (outcomes: readonly Outcome[]): number =>
  outcomes
    .filter(({ faults }) => !faults.some(({ kind }) => kind === "cut"))
    .reduce((sum, { candidates }) => sum + (candidates?.[0].text.length ?? 0), 0);

/** Some translations are short by right. Then the halves say no more than the whole. */
export const saysMuchMore = (halves: readonly Outcome[], whole: Outcome): boolean =>
  lengthOf(halves) > LEAST_GAIN * lengthOf([whole]);
