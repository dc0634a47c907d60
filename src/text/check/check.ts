/** Tries a sentence until all that must be kept comes through. */
import type { Sentence } from "../protect/sentence.ts";
import { type Attempt, attempted, failuresOf } from "./attempt.ts";
import { withoutCopying } from "./copies.ts";
import { withoutPadding } from "./padding.ts";

const MOST_ATTEMPTS = 4;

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
    if (failed.length + lostNames.length === 0) return withoutCopying(await withoutPadding(attempt));
    const hasOthers = sentence.replaceStandIns(failed);
    const hiding = lostNames.length > 0 ? sentence.hiding(lostNames) : undefined;
    if (!hasOthers && !hiding) break;
    sentence = hiding ?? sentence;
  }
  return best;
}
