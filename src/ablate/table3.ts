/** The paper's Table 3, with each row written as a change from the base model, so that it suits a base of any size. */
import type { Settings } from "../train/recipe/settings.ts";

export type Change = Partial<Settings>;

/** The base row's settings, with the number of steps that it took. */
export type Base = Settings & { readonly steps: number };

/** English-German, newstest2013. */
export interface PaperFigures {
  /** The row as the paper has it, such as "h 16". */
  readonly change: string;
  /** For each word piece. */
  readonly perplexity: number;
  readonly bleu: number;
}

export interface Row {
  readonly name: string;
  readonly changeFrom: (base: Base) => Change;
  readonly paper?: PaperFigures;
}

const times = (size: number, factor: number): number => Math.max(1, Math.round(size * factor));
const plus = (rate: number, more: number): number => Number((rate + more).toPrecision(6));

/** The heads together stay as wide, and so cost as much. */
function withHeads(base: Base, heads: number): Change {
  return { heads, dK: times(base.dK, base.heads / heads), dV: times(base.dV, base.heads / heads) };
}

function withDepth({ encoderLayers, decoderLayers }: Base, factor: number): Change {
  return { encoderLayers: times(encoderLayers, factor), decoderLayers: times(decoderLayers, factor) };
}

/** Equation 3 ties the rate to d_model^-0.5. */
function withWidth({ dModel, dK, dV, learningRate }: Base, factor: number): Change {
  return {
    ...{ dModel: times(dModel, factor), dK: times(dK, factor), dV: times(dV, factor) },
    learningRate: learningRate / Math.sqrt(factor),
  };
}

const big = (base: Base): Change => ({
  ...withWidth(base, 2),
  ...{ dFF: 2 * base.dFF, heads: 2 * base.heads, dK: base.dK, dV: base.dV },
  ...{ dropout: plus(base.dropout, 0.2), steps: 3 * base.steps },
});

function row(name: string, change: string, perplexity: number, bleu: number, changeFrom: Row["changeFrom"]): Row {
  return { name, changeFrom, paper: { change, perplexity, bleu } };
}

export const BASE_ROW = row("base", "base", 4.92, 25.8, () => ({}));

/** A row's name is its group in the paper and its place there. */
export const TABLE_3: readonly Row[] = [
  BASE_ROW,
  row("A1", "h 1", 5.29, 24.9, (base) => withHeads(base, 1)),
  row("A2", "h 4", 5.0, 25.5, (base) => withHeads(base, times(base.heads, 1 / 2))),
  row("A3", "h 16", 4.91, 25.8, (base) => withHeads(base, 2 * base.heads)),
  row("A4", "h 32", 5.01, 25.4, (base) => withHeads(base, 4 * base.heads)),
  row("B1", "d_k 16", 5.16, 25.1, ({ dK }) => ({ dK: times(dK, 1 / 4) })),
  row("B2", "d_k 32", 5.01, 25.4, ({ dK }) => ({ dK: times(dK, 1 / 2) })),
  row("C1", "N 2", 6.11, 23.7, (base) => withDepth(base, 2 / 6)),
  row("C2", "N 4", 5.19, 25.3, (base) => withDepth(base, 4 / 6)),
  row("C3", "N 8", 4.88, 25.5, (base) => withDepth(base, 8 / 6)),
  row("C4", "d_model 256", 5.75, 24.5, (base) => withWidth(base, 1 / 2)),
  row("C5", "d_model 1024", 4.66, 26.0, (base) => withWidth(base, 2)),
  row("C6", "d_ff 1024", 5.12, 25.4, ({ dFF }) => ({ dFF: times(dFF, 1 / 2) })),
  row("C7", "d_ff 4096", 4.75, 26.2, ({ dFF }) => ({ dFF: 2 * dFF })),
  row("D1", "dropout 0", 5.77, 24.6, () => ({ dropout: 0 })),
  row("D2", "dropout 0.2", 4.95, 25.5, ({ dropout }) => ({ dropout: plus(dropout, 0.1) })),
  row("D3", "smoothing 0", 4.67, 25.3, () => ({ labelSmoothing: 0 })),
  row("D4", "smoothing 0.2", 5.47, 25.7, ({ labelSmoothing }) => ({ labelSmoothing: plus(labelSmoothing, 0.1) })),
  row("E", "learned positions", 4.92, 25.7, () => ({ positions: "learned" })),
  row("big", "big", 4.33, 26.4, big),
];
