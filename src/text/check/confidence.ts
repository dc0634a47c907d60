/**
 * How far a translation can be trusted: a logistic function of what the model and the checks know. Its weights were
 * fitted to tell the translations whose chrF is under 35 from the rest, as docs/benchmarks.md describes.
 */
import type { Outcome } from "../document.ts";
import type { Candidate, Fault } from "../translation.ts";
import { faultOf } from "../warnings.ts";

export interface Evidence {
  /** Of each token that the model wrote. */
  readonly logProbabilities: readonly number[];
  /** What the model read and wrote. */
  readonly source: string;
  readonly output: string;
}

/** The odds that a translation is sound fall by this factor for each warning. */
const COSTS: Readonly<Record<Fault["kind"], number>> = {
  ...{ cut: 20, loop: 10, untranslated: 10, missing: 10, placed: 10, digits: 10 },
  ...{ split: 2, unknown: 2, memory: 1, doubtful: 1 },
};

export const meanOf = (values: readonly number[]): number =>
  values.reduce((sum, each) => sum + each, 0) / values.length;

/** The share of a source's words in small letters that its translation has too. 0 if it has under `least` of them. */
export function copiedShare(source: string, output: string, least = 1): number {
  const words = source.match(/(?<!\p{L})\p{Ll}{2,}|^\p{Lu}\p{Ll}+/gu) ?? [];
  const kept = new Set(output.toLowerCase().match(/\p{L}+/gu));
  return words.length < least ? 0 : words.filter((word) => kept.has(word.toLowerCase())).length / words.length;
}

export function confidenceOf({ logProbabilities, source, output }: Evidence): number {
  const surprise = Math.log(0.03 - Math.min(0, meanOf(logProbabilities)));
  // A word or two give a model no context, so it is often wrong however sure it is.
  const brevity = 1 / logProbabilities.length;
  const odds = Math.exp(-0.7 - 2.9 * surprise - 9.4 * brevity - 1.3 * copiedShare(source, output));
  return odds / (1 + odds);
}

export function withFault(candidate: Candidate, fault: Fault): Candidate {
  const { confidence: sound, faults } = candidate;
  const cost = faults.some(({ kind }) => kind === fault.kind) ? 1 : COSTS[fault.kind];
  // Even what is copied with certainty falls.
  const capped = Math.min(sound, 0.9);
  const confidence = cost === 1 ? sound : capped / (capped + cost * (1 - capped));
  return { ...candidate, confidence, faults: [...faults, fault] };
}

/** Below this, a sentence that has no other warning gets one. */
const DOUBTFUL = 0.5;

export function withDoubt(outcome: Outcome, source: string): Outcome {
  const candidates = outcome.candidates.map((candidate) =>
    candidate.confidence < DOUBTFUL && candidate.faults.length === 0
      ? withFault(candidate, faultOf("unsure", source))
      : candidate,
  );
  return { ...outcome, candidates };
}
