import { type MetricSettings, type References, type Segment, segmentsOf, settingsOf } from "./input.ts";
import { addCounts, clippedMatches, countNgrams, ngramTotal } from "./ngrams.ts";
import { signatureOf } from "./signature.ts";
import { charactersOf } from "./whitespace.ts";

const MAX_ORDER = 6;
/** How much more recall weighs than precision. */
const BETA = 2;

export interface ChrfOptions {
  /** Ignore case. The default is false. */
  readonly lowercase?: boolean;
}

export interface ChrfScore {
  /** From 0 to 100, not rounded. */
  readonly score: number;
  /** The settings, in sacreBLEU's format. Only scores with the same settings can be compared. */
  readonly signature: string;
}

/** All that chrF needs to know of a line. Those of a corpus are the sums over its lines. Lists are by n - 1. */
export interface ChrfStatistics {
  readonly matches: readonly number[];
  readonly hypothesisTotals: readonly number[];
  readonly referenceTotals: readonly number[];
}

/** Corpus chrF2 (Popović 2015), an F-score of character n-grams that ignores spaces, as sacreBLEU computes it. */
export function chrf(hypotheses: readonly string[], references: References, options: ChrfOptions = {}): ChrfScore {
  const segments = segmentsOf(hypotheses, references);
  const settings = settingsOf(options);
  const lines = segments.map((segment) => chrfStatistics(segment, settings));
  const signature = chrfSignature(segments[0].references.length, settings);
  return { score: chrfFrom(lines.reduce(addChrfStatistics)), signature };
}

export function chrfSignature(referenceCount: number, { lowercase }: MetricSettings): string {
  return signatureOf(referenceCount, lowercase, `eff:yes|nc:${MAX_ORDER}|nw:0|space:no`);
}

/** Against the reference that gives the line its best score; the first wins a tie. */
export function chrfStatistics(segment: Segment, { lowercase }: MetricSettings): ChrfStatistics {
  const split = (line: string): string[] => charactersOf(lowercase ? line.toLowerCase() : line);
  const hypothesis = split(segment.hypothesis);
  const found = countNgrams(hypothesis, MAX_ORDER);
  const candidates = segment.references.map(split).map((reference): ChrfStatistics => {
    const wanted = countNgrams(reference, MAX_ORDER);
    return {
      matches: found.map((counts, i) => clippedMatches(counts, [wanted[i]])),
      // A reference too short to have n-grams of some order does not hold the hypothesis's against it.
      hypothesisTotals: wanted.map((counts, i) => (counts.size === 0 ? 0 : ngramTotal(hypothesis.length, i + 1))),
      referenceTotals: wanted.map((_, i) => ngramTotal(reference.length, i + 1)),
    };
  });
  return candidates.reduce((best, candidate) => (chrfFrom(candidate) > chrfFrom(best) ? candidate : best));
}

function addChrfStatistics(a: ChrfStatistics, b: ChrfStatistics): ChrfStatistics {
  return {
    matches: addCounts(a.matches, b.matches),
    hypothesisTotals: addCounts(a.hypothesisTotals, b.hypothesisTotals),
    referenceTotals: addCounts(a.referenceTotals, b.referenceTotals),
  };
}

/** chrF = (1 + β²) P R / (β² P + R), with precision P and recall R averaged over the orders that both sides have. */
export function chrfFrom({ matches, hypothesisTotals, referenceTotals }: ChrfStatistics): number {
  if (matches[0] === 0) return 0;
  const orders = [...matches.keys()].filter((i) => hypothesisTotals[i] > 0 && referenceTotals[i] > 0);
  const meanShareOf = (totals: readonly number[]): number =>
    orders.reduce((sum, i) => sum + matches[i] / totals[i], 0) / orders.length;
  const precision = meanShareOf(hypothesisTotals);
  const recall = meanShareOf(referenceTotals);
  // Rounding settles near ties between references, so the order of operations is sacreBLEU's.
  return 100 * (((1 + BETA ** 2) * precision * recall) / (BETA ** 2 * precision + recall));
}
