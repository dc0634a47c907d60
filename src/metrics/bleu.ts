import { type MetricSettings, type References, type Segment, segmentsOf, settingsOf } from "./input.ts";
import { addCounts, clippedMatches, countNgrams, ngramTotal } from "./ngrams.ts";
import { signatureOf } from "./signature.ts";
import { isPaperStyle, type Tokenizer, tokensOf } from "./tokenizers.ts";

const MAX_ORDER = 4;

export interface BleuOptions {
  /** How lines are split into words. The default is "13a". With "paper-de" or "paper-fr", it is paper-style BLEU. */
  readonly tokenize?: Tokenizer;
  /** Ignore case. The default is false. */
  readonly lowercase?: boolean;
}

export interface BleuScore {
  /** From 0 to 100, not rounded. */
  readonly score: number;
  /** The settings, in sacreBLEU's format. Only scores with the same settings can be compared. */
  readonly signature: string;
  /** Of 1-grams to 4-grams, from 0 to 100, after smoothing. */
  readonly precisions: readonly number[];
  /** From 0 to 1; below 1 when the hypotheses are shorter than the references. */
  readonly brevityPenalty: number;
  /** Tokens in all hypotheses. */
  readonly hypothesisLength: number;
  /** Tokens in the references, taking for each line the one nearest in length to the hypothesis. */
  readonly referenceLength: number;
}

/** All that BLEU needs to know of a line. Those of a corpus are the sums over its lines. Lists are by n - 1. */
export interface BleuStatistics {
  readonly hypothesisLength: number;
  readonly referenceLength: number;
  readonly matches: readonly number[];
  readonly totals: readonly number[];
}

/** Corpus BLEU (Papineni et al. 2002) of plain, untokenized lines, as sacreBLEU computes it. */
export function bleu(hypotheses: readonly string[], references: References, options: BleuOptions = {}): BleuScore {
  const segments = segmentsOf(hypotheses, references);
  const settings = settingsOf(options);
  const lines = segments.map((segment) => bleuStatistics(segment, settings));
  const signature = bleuSignature(segments[0].references.length, settings);
  return { ...bleuFrom(lines.reduce(addBleuStatistics), settings), signature };
}

export function bleuSignature(referenceCount: number, { tokenize, lowercase }: MetricSettings): string {
  return signatureOf(
    referenceCount,
    lowercase,
    `eff:no|tok:${tokenize}|smooth:${isPaperStyle(tokenize) ? "none" : "exp"}`,
  );
}

export function bleuStatistics(segment: Segment, { tokenize, lowercase }: MetricSettings): BleuStatistics {
  const cased = (text: string): string => (lowercase ? text.toLowerCase() : text);
  // Moses's rules read case, so there it goes last.
  const split = (line: string): string[] =>
    isPaperStyle(tokenize) ? tokensOf(line, tokenize).map(cased) : tokensOf(cased(line), tokenize);
  const hypothesis = split(segment.hypothesis);
  const references = segment.references.map(split);
  const found = countNgrams(hypothesis, MAX_ORDER);
  const wanted = references.map((tokens) => countNgrams(tokens, MAX_ORDER));
  const wantedAt = (i: number) => wanted.map((orders) => orders[i]);
  const referenceLengths = references.map((tokens) => tokens.length);
  return {
    hypothesisLength: hypothesis.length,
    referenceLength: nearest(referenceLengths, hypothesis.length),
    matches: found.map((counts, i) => clippedMatches(counts, wantedAt(i))),
    totals: found.map((_, i) => ngramTotal(hypothesis.length, i + 1)),
  };
}

function addBleuStatistics(a: BleuStatistics, b: BleuStatistics): BleuStatistics {
  return {
    hypothesisLength: a.hypothesisLength + b.hypothesisLength,
    referenceLength: a.referenceLength + b.referenceLength,
    matches: addCounts(a.matches, b.matches),
    totals: addCounts(a.totals, b.totals),
  };
}

/** BLEU = BP (p1 p2 p3 p4)^(1/4), where BP = min(1, exp(1 - r / c)) for lengths r of reference and c of hypothesis. */
export function bleuFrom(statistics: BleuStatistics, { tokenize }: MetricSettings): Omit<BleuScore, "signature"> {
  const { hypothesisLength, referenceLength } = statistics;
  const brevityPenalty = hypothesisLength < referenceLength ? Math.exp(1 - referenceLength / hypothesisLength) : 1;
  // The paper's scorer, multi-bleu.perl, does not smooth.
  const precisions = smoothedPrecisions(statistics, isPaperStyle(tokenize) ? 0 : 1);
  const product = precisions.reduce((soFar, precision) => soFar * precision);
  // Square roots are exact where exp and log are not, so a perfect score is 100 and no more.
  const score = brevityPenalty * Math.sqrt(Math.sqrt(product));
  return { score, precisions, brevityPenalty, hypothesisLength, referenceLength };
}

/** The k-th order without a match is given 1 / 2^k of `credit`, unless nothing matches at all. */
function smoothedPrecisions({ matches, totals }: BleuStatistics, credit: number): number[] {
  return totals.map((total, i) => {
    if (total === 0 || matches[0] === 0) return 0;
    if (matches[i] > 0) return (100 * matches[i]) / total;
    credit /= 2;
    return (100 * credit) / total;
  });
}

/** The shorter wins a tie. */
function nearest(lengths: readonly number[], target: number): number {
  return lengths.toSorted((a, b) => Math.abs(a - target) - Math.abs(b - target) || a - b)[0];
}
