/** Puts a sentence's marks back into its translations. */
import type { Attempt, Reading } from "../check/check.ts";
import { withEverySlot } from "../check/repair.ts";
import { type Document, type Outcome, spelling } from "../document.ts";
import { pastTags, type Span, writtenIn } from "../marked.ts";
import type { Filled, Part } from "../parts.ts";
import { type Sentence, wordsIn } from "../protect/sentence.ts";
import type { SteeredModel } from "../steer/steered-model.ts";
import { faultsOf } from "../warnings.ts";
import { place } from "./placing.ts";
import { keepsStructure, partsIn, render } from "./render.ts";

/** Undefined if the marks cannot keep their structure in the best translation. */
export async function restored(
  document: Document,
  span: Span,
  sentence: Sentence,
  attempt: Attempt,
): Promise<Outcome | undefined> {
  const { marked, steered, languages } = document;
  const [best] = attempt.readings;
  const sound = attempt.readings.filter((each) => each === best || (!each.failed.length && !each.loops && each.text));
  const arranged = await Promise.all(sound.map((reading) => arrange(reading, attempt, sentence, steered)));
  if (!arranged[0]) return undefined;

  const neighbour = (at: number): string => writtenIn(marked, { start: at, end: at + 1 }, spelling(document));
  const surroundings = {
    before: span.start > 0 ? neighbour(pastTags(marked, span.start - 1, -1)) : "",
    after: neighbour(pastTags(marked, span.end, 1)),
    write: (words: string) => (sentence.inCapitals ? words.toLocaleUpperCase(languages.target) : words),
  };
  return {
    ...span,
    candidates: arranged.flatMap((parts, i) =>
      parts ? [{ text: render(parts, surroundings), score: sound[i].hypothesis.score }] : [],
    ),
    faults: faultsOf(sentence.words, wordsIn(arranged[0]), best),
    attention: await steered.attention(attempt.ids, best.hypothesis),
  };
}

/** A reading with all the sentence's slots and inserts. Undefined if they cannot keep their structure in it. */
async function arrange(
  reading: Reading,
  { draft, standIns }: Attempt,
  { parts: original, slots }: Sentence,
  steered: SteeredModel,
): Promise<Part[] | undefined> {
  const { text, found, failed } = reading;
  const filled: Filled =
    failed.length === 0
      ? { text, slots: found.filter((span) => span !== undefined) }
      : withEverySlot(text, reading, standIns, await steered.align(draft, { text, slots: found }));
  let parts = partsIn(filled, slots, []);
  if (draft.inserts.length > 0) {
    const alignment = await steered.align(draft, filled);
    const placed = place(draft.inserts, alignment);
    if (!placed) return undefined;
    const offsetOf = (gap: number): number => alignment.target[gap]?.start ?? filled.text.length;
    parts = partsIn(
      filled,
      slots,
      placed.map(({ insert, gap }) => ({ insert, at: offsetOf(gap) })),
    );
  }
  return slots.length === 0 || keepsStructure(original, parts) ? parts : undefined;
}
