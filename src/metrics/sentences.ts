import { type BleuOptions, bleuFrom, bleuStatistics } from "./bleu.ts";
import { chrfFrom, chrfStatistics } from "./chrf.ts";
import { type References, segmentsOf, settingsOf } from "./input.ts";

/** Each from 0 to 100. A corpus's scores are not their mean. */
export interface SentenceScores {
  readonly bleu: number;
  readonly chrf: number;
}

/** As sacreBLEU's `--sentence-level`: BLEU leaves out the orders of which a short line has no n-gram. */
export function sentenceScores(
  hypotheses: readonly string[],
  references: References,
  options: BleuOptions = {},
): SentenceScores[] {
  const settings = settingsOf(options);
  return segmentsOf(hypotheses, references).map((segment) => {
    const statistics = bleuStatistics(segment, settings);
    const { score, precisions, brevityPenalty } = bleuFrom(statistics, settings);
    const orders = precisions.filter((_, i) => statistics.totals[i] > 0);
    const product = orders.reduce((soFar, precision) => (soFar * precision) / 100, 1);
    const isWhole = orders.length === 0 || orders.length === precisions.length;
    return {
      bleu: isWhole ? score : 100 * brevityPenalty * product ** (1 / orders.length),
      chrf: chrfFrom(chrfStatistics(segment, settings)),
    };
  });
}
