/** Reads what the model wrote for a sentence, mends it, and finds what it lost. */
import type { Hypothesis } from "../../search/beam.ts";
import type { Sentence, Shown } from "../protect/sentence.ts";
import { copiedShare, meanOf } from "./confidence.ts";
import { type Located, locate } from "./locate.ts";
import { withoutLoops } from "./loops.ts";
import type { Spelt } from "./lost-letters.ts";
import { lostNames } from "./names.ts";
import { isCommonWord, withAlignedTerms, withoutInventions } from "./repair.ts";

const MOST_ATTEMPTS = 4;
/** A copy is better than a translation whose tokens have a lower mean log-probability. */
const LEAST_MEAN_FOR_A_LABEL = -0.8;

/** A hypothesis as text, with what was found in it. */
export interface Reading extends Located, Spelt {
  readonly hypothesis: Hypothesis;
  readonly length: number;
  readonly loops: boolean;
  readonly lostNames: readonly string[];
}

export interface Attempt extends Shown {
  readonly sentence: Sentence;
  /** Best first. */
  readonly readings: readonly Reading[];
}

/**
 * The model first reads what it may well get right itself: numbers, names and terms as they are. Whatever it loses or
 * doubles gets a stand-in, and then another, until all come through. Undefined if the sentence is too long.
 */
export async function bestAttempt(first: Sentence): Promise<Attempt | undefined> {
  let best: Attempt | undefined;
  for (let [round, sentence] = [0, first]; round < MOST_ATTEMPTS; round++) {
    const shown = sentence.show();
    if (!shown) break;
    const attempt = await attempted(shown, sentence);
    if (!best || failuresOf(attempt) < failuresOf(best)) best = attempt;

    const [{ failed, lostNames }] = attempt.readings;
    if (failed.length + lostNames.length === 0) return withoutCopying(attempt);
    const hasOthers = sentence.replaceStandIns(failed);
    const hiding = lostNames.length > 0 ? sentence.hiding(lostNames) : undefined;
    if (!hasOthers && !hiding) break;
    sentence = hiding ?? sentence;
  }
  return best;
}

/** A model that takes a label with a full stop for a title, and copies it, may translate it without the stop. */
async function withoutCopying(attempt: Attempt): Promise<Attempt> {
  const { sentence, readings } = attempt;
  const shown = copiedShare(sentence.words, readings[0].text) === 1 ? sentence.show({ isBare: true }) : undefined;
  if (!shown || shown.text === attempt.text) return attempt;
  const bare = await attempted(shown, sentence);
  const [{ hypothesis, text }] = bare.readings;
  const isSound = failuresOf(bare) === 0 && meanOf(hypothesis.logProbabilities) > LEAST_MEAN_FOR_A_LABEL;
  return isSound && copiedShare(sentence.words, text) < 1 ? bare : attempt;
}

async function attempted(shown: Shown, sentence: Sentence): Promise<Attempt> {
  const { draft, standIns } = shown;
  const { steered } = sentence.document;
  const hypotheses = await steered.model.search(steered.framed(shown.ids), steered.search);
  const unwanted = sentence.unwanted();
  const readings = hypotheses.map((hypothesis): Reading => {
    const tokens = withoutLoops(hypothesis.tokens, shown.ids, (unit) => steered.model.subwords.target.decode(unit));
    const { text: written, doubtful } = steered.read(tokens, shown.text);
    const text = shown.undress(withoutInventions(written, shown.text, unwanted));
    return {
      ...{ hypothesis, text, doubtful, length: tokens.length, loops: tokens !== hypothesis.tokens },
      ...{ lostNames: lostNames(sentence, text, hypothesis), ...locate(text, standIns, shown.text) },
    };
  });
  const [best] = readings;
  if (best.failed.some((slot) => isCommonWord(standIns[slot]))) {
    const alignment = await steered.align(draft, { text: best.text, slots: best.found });
    readings[0] = { ...best, ...withAlignedTerms(best, standIns, alignment) };
  }
  return { ...shown, sentence, readings };
}

/** Losing a term, number or name itself is worse than losing a stand-in. */
const failuresOf = ({ readings: [{ failed, lostNames }], standIns }: Attempt): number =>
  failed.reduce((sum, slot) => sum + (standIns[slot].isPlain ? 1.5 : 1), 1.5 * lostNames.length);
