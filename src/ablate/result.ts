import type { Settings } from "../train/recipe/settings.ts";
import type { RunScores } from "./folder.ts";
import type { Change, PaperFigures } from "./table3.ts";

/** Over a row's seeds. */
export interface Spread {
  readonly mean: number;
  /** The sample's standard deviation. Absent with one seed. */
  readonly deviation?: number;
}

export interface AblationRun extends RunScores {
  readonly seed: number;
  /** The run's folder, which is also its model. */
  readonly model: string;
}

export interface AblationRow {
  readonly name: string;
  /** The settings that differ from the base row's. */
  readonly change: Change;
  /** Those that are done. */
  readonly runs: readonly AblationRun[];
  /** On the validation text, for each subword. Like `bleu`, it is absent until a run is done. */
  readonly perplexity?: Spread;
  /** On the validation text, with the paper's beam search. */
  readonly bleu?: Spread;
  readonly paper?: PaperFigures;
  /** Why a run failed. The other rows go on. */
  readonly error?: string;
}

export interface AblationResult {
  /** The base row's, with its first seed. */
  readonly settings: Settings;
  readonly rows: readonly AblationRow[];
}

function spreadOf(values: readonly number[]): Spread {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return values.length > 1 ? { mean, deviation: Math.sqrt(squares / (values.length - 1)) } : { mean };
}

export function withRun(row: AblationRow, run: AblationRun): AblationRow {
  const runs = [...row.runs, run];
  const [perplexity, bleu] = (["perplexity", "bleu"] as const).map((key) => spreadOf(runs.map((each) => each[key])));
  return { ...row, runs, perplexity, bleu };
}
