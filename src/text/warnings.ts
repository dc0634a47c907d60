/** What users are told of a sentence. */

import type { Reading } from "./check/check.ts";
import { changedDigits } from "./protect/numbers.ts";
import type { Fault } from "./translation.ts";

export const FAULTS = {
  cut: { kind: "cut", message: "The translation reached the length limit and was cut." },
  loop: { kind: "loop", message: "The model repeated itself, and the repeats were taken out." },
  placed: { kind: "placed", message: "The model lost a placeholder, term or number, so its place is a guess." },
  noWords: { kind: "untranslated", message: "The model gave no words for a sentence, so it was copied." },
  long: { kind: "split", message: "A sentence is too long for the model, so it was translated in parts." },
  shortened: { kind: "split", message: "The model left out much of a sentence, so it was translated in parts." },
  marks: { kind: "split", message: "A sentence was translated in parts, to keep its tags or placeholders in order." },
} as const satisfies Record<string, Fault>;

/** For the words in which the model wrote its unknown token, and no letter is sure. An empty one was all unknown. */
export function lostLetters(doubtful: readonly string[]): Fault[] {
  if (doubtful.length === 0) return [];
  const words = doubtful.filter(Boolean).map((word) => `"${word}"`);
  const result =
    words.length > 0 ? `check the spelling of ${words.slice(0, 5).join(", ")}` : "a character or word is missing";
  return [{ kind: "unknown", message: `The model wrote its unknown token, so ${result}.` }];
}

/** `source` and `target` are the words outside the slots. */
export function faultsOf(source: string, target: string, { hypothesis, loops, found, doubtful }: Reading): Fault[] {
  const faults: Fault[] = [];
  const { lost, invented } = changedDigits(source, target);
  if (lost.length + invented.length > 0) {
    const listed = (runs: string[]): string => runs.slice(0, 5).join(", ") || "none";
    const message = `The numbers differ: ${listed(lost)} in the text, and ${listed(invented)} in its translation.`;
    faults.push({ kind: "digits", message });
  }
  if (found.includes(undefined)) faults.push(FAULTS.placed);
  faults.push(...lostLetters(doubtful));
  if (loops) faults.push(FAULTS.loop);
  if (hypothesis.cut) faults.push(FAULTS.cut);
  return faults;
}
