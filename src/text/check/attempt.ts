/** Reads what the model wrote for a sentence, mends it, and finds what it lost. */
import type { SentenceSearch } from "../../decode/searcher.ts";
import type { Hypothesis } from "../../search/beam.ts";
import type { Sentence, Shown } from "../protect/sentence.ts";
import { type Located, locate } from "./locate.ts";
import { withoutLoops } from "./loops.ts";
import type { Spelt } from "./lost-letters.ts";
import { lostNames } from "./names.ts";
import { isCommonWord, withAlignedTerms, withoutInventions } from "./repair.ts";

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

export async function attempted(shown: Shown, sentence: Sentence, changes?: Partial<SentenceSearch>): Promise<Attempt> {
  const { draft, standIns } = shown;
  const { steered } = sentence.document;
  const hypotheses = await steered.model.search(steered.framed(shown.ids), { ...steered.search, ...changes });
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
export const failuresOf = ({ readings: [{ failed, lostNames }], standIns }: Attempt): number =>
  failed.reduce((sum, slot) => sum + (standIns[slot].isPlain ? 1.5 : 1), 1.5 * lostNames.length);
