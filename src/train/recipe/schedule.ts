import type { Settings } from "./settings.ts";

type Budget = Pick<Settings, "steps" | "minutes">;

/** The share of the budget that is spent: 1 or more when the run is over. */
export function spentShare(
  { steps = Infinity, minutes = Infinity }: Budget,
  stepsDone: number,
  seconds: number,
): number {
  return Math.max(stepsDone / steps, seconds / (60 * minutes));
}

/**
 * The rate of a step, counted from 1. With a peak of (d_model * warmup)^-0.5 and no cooldown, this is equation 3:
 * d_model^-0.5 * min(step^-0.5, step * warmup^-1.5).
 */
export function learningRateAt(
  { learningRate, warmupSteps, cooldown }: Pick<Settings, "learningRate" | "warmupSteps" | "cooldown">,
  step: number,
  spent: number,
): number {
  const cooling = cooldown === 0 ? 1 : Math.min(1, (1 - spent) / cooldown);
  return learningRate * Math.min(step / warmupSteps, Math.sqrt(warmupSteps / step)) * cooling;
}
