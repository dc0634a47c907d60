import { spentShare } from "./recipe/schedule.ts";
import type { Settings } from "./recipe/settings.ts";
import type { RunState } from "./run/state.ts";

export interface TrainingProgress {
  readonly step: number;
  /** Counted from 1. */
  readonly epoch: number;
  /** The smoothed training loss for each target token, averaged over the last few steps. */
  readonly loss: number;
  readonly learningRate: number;
  /** Target tokens, over the time in training steps. */
  readonly tokensPerSecond: number;
  /** Of the budget, from 0 to 1. */
  readonly fraction: number;
  readonly secondsLeft: number;
}

/** About how many steps the loss is averaged over. */
const LOSS_STEPS = 20;

/** Turns a run's totals into figures for a person. */
export class Meter {
  private loss = 0;
  private losses = 0;

  constructor(private readonly settings: Settings) {}

  after(state: RunState, loss: number, learningRate: number): TrainingProgress {
    const { steps = Infinity, minutes = Infinity } = this.settings;
    const { step, cursor, targetTokens, seconds, elapsedSeconds } = state;
    if (Number.isFinite(loss)) this.loss += (loss - this.loss) / Math.min(++this.losses, LOSS_STEPS);
    return {
      step,
      epoch: cursor.epoch + 1,
      loss: this.loss,
      learningRate,
      tokensPerSecond: targetTokens / seconds,
      fraction: Math.min(1, spentShare(this.settings, step, elapsedSeconds)),
      secondsLeft: Math.max(0, Math.min(((steps - step) * seconds) / step, 60 * minutes - elapsedSeconds)),
    };
  }
}
