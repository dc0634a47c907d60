/** What users are told of a sentence. */
import type { Hypothesis } from "../search/beam.ts";
import { changedDigits } from "../text/numbers.ts";
import type { Located } from "../text/stand-ins.ts";
import type { Warning } from "./translation.ts";

/** A warning before its line is known. */
export type Fault = Omit<Warning, "line">;

export const FAULTS = {
  cut: { kind: "cut", message: "The translation reached the length limit and was cut." },
  loop: { kind: "loop", message: "The model repeated itself, and the repeats were taken out." },
  placed: { kind: "placed", message: "The model lost a placeholder, term or number, so its place is a guess." },
  unknown: { kind: "unknown", message: "The model wrote its unknown token, so a character or word is missing." },
  noWords: { kind: "untranslated", message: "The model gave no words for a sentence, so it was copied." },
  long: { kind: "split", message: "A sentence is too long for the model, so it was translated in parts." },
  shortened: { kind: "split", message: "The model left out much of a sentence, so it was translated in parts." },
  marks: { kind: "split", message: "A sentence was translated in parts, to keep its tags or placeholders in order." },
} as const satisfies Record<string, Fault>;

/** `source` and `target` are the words outside the slots. */
export function faultsOf(
  source: string,
  target: string,
  { hypothesis, loops, found }: Located & { readonly hypothesis: Hypothesis; readonly loops: boolean },
  unknownToken: number | undefined,
): Fault[] {
  const faults: Fault[] = [];
  const { lost, invented } = changedDigits(source, target);
  if (lost.length + invented.length > 0) {
    const listed = (runs: string[]): string => runs.slice(0, 5).join(", ") || "none";
    const message = `The numbers differ: ${listed(lost)} in the text, and ${listed(invented)} in its translation.`;
    faults.push({ kind: "digits", message });
  }
  if (found.includes(undefined)) faults.push(FAULTS.placed);
  if (hypothesis.tokens.some((token) => token === unknownToken)) faults.push(FAULTS.unknown);
  if (loops) faults.push(FAULTS.loop);
  if (hypothesis.cut) faults.push(FAULTS.cut);
  return faults;
}
