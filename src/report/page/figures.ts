/** The numbers that stand both in a tile and under a chart. */
import type { ReportData, Validation } from "../data.ts";

export const FORMATS = {
  loss: (loss: number): string => loss.toFixed(3),
  bleu: (bleu: number): string => bleu.toFixed(1),
};

export interface Figures {
  readonly steps: number;
  /** Of the weights that became the model, which may be an average of several checkpoints, or an earlier one. */
  readonly final?: Validation;
  /** Of the whole run. */
  readonly tokensPerSecond?: number;
}

export const figuresOf = ({ curves, status }: ReportData): Figures => ({
  steps: curves.training.at(-1)?.step ?? 0,
  final: status.state === "finished" ? status.validation : undefined,
  tokensPerSecond: curves.seconds > 0 ? curves.targetTokens / curves.seconds : undefined,
});
