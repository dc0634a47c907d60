/** Paired bootstrap resampling (Koehn 2004), with sacreBLEU's method and defaults. */
import { DragomanError } from "../base/errors.ts";
import { Random } from "../base/random.ts";
import { type BleuOptions, bleuFrom, bleuSignature, bleuStatistics } from "./bleu.ts";
import { chrfFrom, chrfSignature, chrfStatistics } from "./chrf.ts";
import { checkLines, type MetricSettings, type References, type Segment, segmentsOf, settingsOf } from "./input.ts";

const SAMPLES = 1000;
const SEED = 12345;

export interface Estimate {
  /** On the text as it is. */
  readonly score: number;
  /** Over the samples. */
  readonly mean: number;
  /** Half the width of the range that holds 95% of the samples' scores. */
  readonly margin: number;
}

export interface Difference {
  readonly system: Estimate;
  readonly baseline: Estimate;
  /** How often the choice of sentences alone would part two equally good systems this far, in either direction. */
  readonly pValue: number;
  readonly signature: string;
}

export interface Comparison {
  readonly bleu: Difference;
  readonly chrf: Difference;
}

/** A line's statistics are a list of counts, and a text's score follows from their sums. */
interface Metric {
  countsOf(segment: Segment): number[];
  scoreOf(sums: readonly number[]): number;
  readonly signature: string;
}

/** Tests whether two systems' translations of one text differ in BLEU and chrF by more than chance. */
export function pairedBootstrap(
  hypotheses: readonly string[],
  baseline: readonly string[],
  references: References,
  options: BleuOptions = {},
): Comparison {
  const segments = segmentsOf(hypotheses, references);
  checkLines(baseline, "baseline");
  if (baseline.length !== segments.length) {
    throw new DragomanError(
      `The hypotheses and the baseline have ${segments.length} and ${baseline.length} lines. Give both systems' translations of one text.`,
    );
  }
  const systems = [segments, segmentsOf(baseline, references)];
  const settings = settingsOf(options);
  const referenceCount = segments[0].references.length;
  return {
    bleu: differenceIn(bleuMetric(referenceCount, settings), systems),
    chrf: differenceIn(chrfMetric(referenceCount, settings), systems),
  };
}

const bleuMetric = (referenceCount: number, settings: MetricSettings): Metric => ({
  countsOf(segment) {
    const { hypothesisLength, referenceLength, matches, totals } = bleuStatistics(segment, settings);
    return [hypothesisLength, referenceLength, ...matches, ...totals];
  },
  scoreOf: ([hypothesisLength, referenceLength, ...orders]) =>
    bleuFrom(
      { hypothesisLength, referenceLength, matches: partOf(orders, 0, 2), totals: partOf(orders, 1, 2) },
      settings,
    ).score,
  signature: bleuSignature(referenceCount, settings),
});

const chrfMetric = (referenceCount: number, settings: MetricSettings): Metric => ({
  countsOf(segment) {
    const { matches, hypothesisTotals, referenceTotals } = chrfStatistics(segment, settings);
    return [...matches, ...hypothesisTotals, ...referenceTotals];
  },
  scoreOf: (sums) =>
    chrfFrom({
      matches: partOf(sums, 0, 3),
      hypothesisTotals: partOf(sums, 1, 3),
      referenceTotals: partOf(sums, 2, 3),
    }),
  signature: chrfSignature(referenceCount, settings),
});

const partOf = (list: readonly number[], part: number, parts: number): number[] =>
  list.slice((part * list.length) / parts, ((part + 1) * list.length) / parts);

const meanOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value) / values.length;

function differenceIn(metric: Metric, systems: readonly Segment[][]): Difference {
  const [system, baseline] = systems.map((segments) => resample(segments.map(metric.countsOf), metric));
  const gaps = system.samples.map((score, i) => Math.abs(score - baseline.samples[i]));
  // Shifted to a mean of 0, the gaps stand for those between equal systems.
  const threshold = meanOf(gaps) + Math.abs(system.estimate.score - baseline.estimate.score);
  // sacreBLEU leaves ties out, and so finds a system significantly different from itself.
  const asLarge = gaps.filter((gap) => gap >= threshold).length;
  return {
    system: system.estimate,
    baseline: baseline.estimate,
    pValue: (asLarge + 1) / (SAMPLES + 1),
    signature: metric.signature.replace("|", `|bs:${SAMPLES}|seed:${SEED}|`),
  };
}

/** The seed is fixed, so sample i has the same lines for every system: that is the pairing. */
function resample(lines: readonly number[][], { scoreOf }: Metric): { estimate: Estimate; samples: number[] } {
  function scoreOver(lineAt: (i: number) => number): number {
    const sums = lines[0].map(() => 0);
    for (let i = 0; i < lines.length; i++) {
      const counts = lines[lineAt(i)];
      for (let k = 0; k < sums.length; k++) sums[k] += counts[k];
    }
    return scoreOf(sums);
  }
  const random = new Random(SEED);
  const samples = Array.from({ length: SAMPLES }, () => scoreOver(() => random.below(lines.length)));
  const middle = samples.toSorted((a, b) => a - b).slice(SAMPLES / 40, -SAMPLES / 40);
  const margin = (middle[middle.length - 1] - middle[0]) / 2;
  return { estimate: { score: scoreOver((i) => i), mean: meanOf(samples), margin }, samples };
}
