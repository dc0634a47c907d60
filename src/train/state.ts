import * as z from "zod";
import { RUN_FORMAT } from "../store/format.ts";
import { isBetter, type ValidationScores } from "./validator.ts";

const count = z.int().nonnegative();

/** Where a run stands. With the weights and Adam's moments, it is all that a resume needs. */
export const stateSchema = z.strictObject({
  formatVersion: z.literal(RUN_FORMAT),
  /** Steps done. */
  step: count,
  cursor: z.strictObject({ epoch: count, index: count }),
  targetTokens: count,
  /** In training steps alone. */
  seconds: z.number().nonnegative(),
  /** With preparation, validation and saving. A budget in minutes counts these. */
  elapsedSeconds: z.number().nonnegative(),
  /** The validation with the highest BLEU. */
  best: z.strictObject({ step: count, loss: z.number(), bleu: z.number() }).optional(),
  lowestLoss: z.number().optional(),
  /** Validations since either of those two improved. */
  stalled: count,
  /** The length of log.jsonl. */
  logBytes: count,
});

export type RunState = Readonly<z.infer<typeof stateSchema>>;

export const FIRST_STATE: RunState = {
  formatVersion: RUN_FORMAT,
  step: 0,
  cursor: { epoch: 0, index: 0 },
  targetTokens: 0,
  seconds: 0,
  elapsedSeconds: 0,
  stalled: 0,
  logBytes: 0,
};

/** BLEU stays at 0 early on, and the loss rises while BLEU still gains late on, so a gain in either counts. */
export function afterValidation(state: RunState, scores: ValidationScores): RunState {
  const { step, best, lowestLoss = Infinity, stalled } = state;
  if (!Number.isFinite(scores.loss)) return { ...state, stalled: stalled + 1 };
  const isBest = !best || isBetter(scores, best);
  return {
    ...state,
    best: isBest ? { step, ...scores } : best,
    lowestLoss: Math.min(lowestLoss, scores.loss),
    stalled: isBest || scores.loss < lowestLoss ? 0 : stalled + 1,
  };
}
