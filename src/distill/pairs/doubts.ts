/** Which of the teacher's translations a student should not learn. */
import { formatNumber } from "../../base/wording.ts";
import { newJudge } from "../../corpus/rules.ts";
import { copiedShare } from "../../text/check/confidence.ts";
import { lacksItsStop } from "../../text/check/faults.ts";
import type { Warning } from "../../text/translation.ts";
import type { Taught } from "../translations.ts";

export const DEFAULT_MIN_CONFIDENCE = 0.5;
/** Of the source's ordinary words. A teacher that cannot read a sentence often copies half of it. */
const MOST_COPIED = { share: 0.5, fromWords: 4 };

const DOUBTS = {
  copied: "that are copies, wholly or mostly",
  length: "far longer or shorter than their source",
  loop: "that repeat themselves or break off",
  lost: "that lose or change a name, number or part",
  spelling: "that lack a character which the teacher cannot write",
  dated: "in the German spelling of before 1996",
  split: "that had to be made in parts",
  unsure: "of low confidence (see --min-confidence)",
  validation: "of validation sentences",
} as const;

export type Doubt = keyof typeof DOUBTS;
export type Dropped = Record<Doubt, number>;

const BY_WARNING: Readonly<Partial<Record<Warning["kind"], Doubt>>> = {
  ...{ untranslated: "copied", cut: "loop", loop: "loop", unknown: "spelling", split: "split" },
  ...{ missing: "lost", placed: "lost", digits: "lost" },
};

/** People's pairs may differ threefold, but a teacher keeps closer to its source unless it has gone wrong. */
const judgeLengths = newJudge({ maxRatio: 2, keepDuplicates: true });

/** Teachers that learned from Europarl fall back into it now and then, and a student would mix the two. */
const DATED_SPELLING = /daß|muß(?!e)|müßt|schl?uß|prozeß|läß|miß|meß|faß|(?<!s)paß|wuß|fluß|schloß|rußland/iu;

/** The first reason to drop it, if there is any. */
export function doubtAbout(
  { source, target, confidence, warnings = [] }: Taught,
  minConfidence = DEFAULT_MIN_CONFIDENCE,
): Doubt | undefined {
  const isCopy = source.toLowerCase() === target.toLowerCase();
  if (isCopy || copiedShare(source, target, MOST_COPIED.fromWords) > MOST_COPIED.share) return "copied";
  const warned = warnings.map((kind) => BY_WARNING[kind]).find(Boolean);
  if (warned) return warned;
  if (judgeLengths([source, target])) return "length";
  if (lacksItsStop(source, target)) return "loop";
  if (DATED_SPELLING.test(target)) return "dated";
  return confidence < minConfidence ? "unsure" : undefined;
}

export const noneDropped = (): Dropped => Object.fromEntries(Object.keys(DOUBTS).map((doubt) => [doubt, 0])) as Dropped;

/** "3 that are copies, wholly or mostly; 2 of ...", the commonest first. */
export function describeDropped(dropped: Readonly<Record<string, number>>): string {
  const counts = Object.entries(dropped).filter(([, count]) => count > 0);
  return counts
    .sort(([, a], [, b]) => b - a)
    .map(([doubt, count]) => `${formatNumber(count)} ${DOUBTS[doubt as Doubt]}`)
    .join("; ");
}
