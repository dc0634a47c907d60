import { bestAfter } from "./final-weights.ts";
import type { Settings } from "./recipe/settings.ts";
import type { RunState } from "./run/state.ts";
import type { ValidationScores } from "./validator.ts";

/** BLEU stays at 0 early on, and the loss rises while BLEU still gains late on, so a gain in either counts. */
export function afterValidation(state: RunState, scores: ValidationScores): RunState {
  const { lowestLoss = Infinity, stalled } = state;
  if (!Number.isFinite(scores.loss)) return { ...state, stalled: stalled + 1 };
  const best = bestAfter(state, scores);
  return {
    ...state,
    best,
    lowestLoss: Math.min(lowestLoss, scores.loss),
    stalled: best !== state.best || scores.loss < lowestLoss ? 0 : stalled + 1,
  };
}

export const hasStalled = ({ patience }: Settings, { stalled }: RunState): boolean =>
  patience > 0 && stalled >= patience;
