/** Puts a sentence's marks back into its translations. */
import type { Attempt, Reading } from "../check/attempt.ts";
import { confidenceOf, withFault } from "../check/confidence.ts";
import { faultsOf } from "../check/faults.ts";
import { withEverySlot } from "../check/repair.ts";
import type { Outcome } from "../document.ts";
import { MARK, pastTags, type Span, writtenIn } from "../marked.ts";
import type { Filled, Insert, Part } from "../parts.ts";
import { withAccessKey } from "../protect/access-keys.ts";
import { wordsIn } from "../protect/sentence.ts";
import type { Candidate } from "../translation.ts";
import { place } from "./placing.ts";
import { keepsStructure, partsIn, render } from "./render.ts";

/** The first of the readings is the best. Undefined if the marks cannot keep their structure in it. */
export async function restored(
  span: Span,
  attempt: Attempt,
  readings: readonly Reading[],
): Promise<Outcome | undefined> {
  const { marked, steered } = attempt.sentence.document;
  const arranged = await Promise.all(readings.map((reading) => arrange(reading, attempt)));
  if (!arranged[0]) return undefined;

  const neighbour = (at: number): string =>
    marked.text[at] === MARK ? writtenIn(marked, { start: at, end: at + 1 }) : marked.text.charAt(at);
  const surroundings = {
    before: span.start > 0 ? neighbour(pastTags(marked, span.start - 1, -1)) : "",
    after: neighbour(pastTags(marked, span.end, 1)),
    write: (words: string) => attempt.sentence.inOwnCase(words),
  };
  const candidates = readings.flatMap((reading, i) => {
    const parts = arranged[i];
    if (!parts) return [];
    const { score, logProbabilities } = reading.hypothesis;
    const confidence = confidenceOf({ logProbabilities, source: attempt.draft.text, output: reading.text });
    const sound: Candidate = { text: render(parts, surroundings), score, confidence, faults: [] };
    return faultsOf(attempt, reading, wordsIn(parts), writtenIn(marked, span)).reduce(withFault, sound);
  });
  return { ...span, candidates, attention: await steered.attention(attempt.ids, readings[0].hypothesis) };
}

/** A reading with all the sentence's slots and inserts. Undefined if they cannot keep their structure in it. */
async function arrange(reading: Reading, { draft, standIns, sentence }: Attempt): Promise<Part[] | undefined> {
  const { parts: original, slots } = sentence;
  const { steered } = sentence.document;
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
  if (slots.length > 0 && !keepsStructure(original, parts)) return undefined;
  return original
    .filter((part): part is Insert => typeof part !== "string" && "accessKey" in part && !!part.accessKey)
    .reduce(withAccessKey, parts);
}
