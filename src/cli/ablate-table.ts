import type { AblationResult, AblationRow, Spread } from "../ablate/result.ts";
import { describeChange } from "../ablate/rows.ts";
import { counted, formatNumber } from "../base/wording.ts";
import { inColumns } from "./columns.ts";

function withSpread(spread: Spread | undefined, digits: number): string {
  if (!spread) return "";
  const { mean, deviation } = spread;
  return mean.toFixed(digits) + (deviation === undefined ? "" : ` ± ${deviation.toFixed(digits)}`);
}

/** "-0.9" */
function gainOver(base: number | undefined, bleu: number | undefined): string {
  if (base === undefined || bleu === undefined) return "";
  const gain = (bleu - base).toFixed(1);
  return Number(gain) === 0 ? "0.0" : gain.replace(/^\d/, "+$&");
}

function cellsOf({ name, change, runs, perplexity, bleu, paper, error }: AblationRow, base: AblationRow): string[] {
  const { encoderLayers, decoderLayers, ...others } = change;
  const depth = encoderLayers !== undefined && encoderLayers === decoderLayers;
  const papers = paper && [
    paper.change,
    paper.perplexity.toFixed(2),
    paper.bleu.toFixed(1),
    gainOver(base.paper?.bleu, paper.bleu),
  ];
  return [
    name,
    describeChange(depth ? { layers: encoderLayers, ...others } : change),
    `${error ? "failed, " : ""}${runs.length}`,
    withSpread(perplexity, 2),
    withSpread(bleu, 1),
    gainOver(base.bleu?.mean, bleu?.mean),
    runs.length > 0 ? formatNumber(runs[0].parameters) : "",
    ...(papers ?? []),
  ];
}

export function ablationTable({ settings, rows }: AblationResult): string[] {
  const [base] = rows;
  const { encoderLayers, decoderLayers, dModel, dFF, heads, dropout, steps = 0, batchTokens } = settings;
  const header = ["Row", "Change", "Seeds", "PPL", "BLEU", "Gain", "Parameters"];
  const papers = base.paper ? ["In the paper", "PPL", "BLEU", "Gain"] : [];
  const spread = rows.some(({ runs }) => runs.length > 1)
    ? "± is the standard deviation over seeds."
    : "With one seed, a small gain may be chance: --seeds 3 shows the spread.";
  return [
    ...inColumns([[...header, ...papers], ...rows.map((row) => cellsOf(row, base))], { left: [0, 1, 7] }),
    "",
    `Base: ${encoderLayers} + ${decoderLayers} layers, ${describeChange({ dModel, dFF, heads, dropout })}, ` +
      `${counted(steps, "step")} of ${counted(batchTokens, "token")}.`,
    `Validation text, beam search, no averaging: ${base.runs[0].signature}`,
    spread,
    ...(base.paper
      ? ["The paper's figures are for WMT English-German and its own BLEU, so compare only the trends."]
      : []),
  ];
}
