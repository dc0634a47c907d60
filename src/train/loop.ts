import { DragomanError } from "../base/errors.ts";
import { formatNumber } from "../base/wording.ts";
import type { RunReport } from "../report/report.ts";
import { type Batches, targetTokensOf } from "./data/batches.ts";
import { afterValidation, hasStalled } from "./early-stopping.ts";
import type { ModelSelector } from "./final-weights.ts";
import { Meter, type TrainingProgress } from "./progress.ts";
import { learningRateAt, spentShare } from "./recipe/schedule.ts";
import type { Settings } from "./recipe/settings.ts";
import type { Checkpoints } from "./run/checkpoints.ts";
import { RunLog } from "./run/log.ts";
import type { RunState } from "./run/state.ts";
import type { Learner, StepResult } from "./step/learner.ts";
import { describeScores, type Validator } from "./validator.ts";

/** A gradient that is not finite this many times in a row will not recover. */
const MOST_SKIPPED_STEPS = 10;
/** However slow the steps are, a crash costs no more than this. */
const MOST_UNSAVED_SECONDS = 600;

export interface Run {
  readonly folder: string;
  readonly settings: Settings;
  readonly learner: Learner;
  readonly batches: Batches;
  readonly checkpoints: Checkpoints;
  readonly selector: ModelSelector;
  readonly validator?: Validator;
  readonly report: RunReport;
  /** `performance.now()` when this process began work on the run. */
  readonly startedAt: number;
  readonly signal?: AbortSignal;
  readonly notify: (message: string) => void;
  readonly onProgress?: (progress: TrainingProgress) => void;
}

/** Steps, validates and saves until the budget is spent. It ends, or is stopped, with a checkpoint of its last step. */
export class TrainingLoop {
  private readonly log: RunLog;
  private readonly meter: Meter;
  private readonly first: RunState;
  private saved: RunState;
  private skippedInARow = 0;
  private unrecorded?: { readonly learningRate: number; readonly result: () => StepResult };

  constructor(
    private readonly run: Run,
    private state: RunState,
  ) {
    this.log = new RunLog(run.folder, state.logBytes);
    this.meter = new Meter(run.settings);
    if (state.step === 0 && state.before) this.log.add({ step: 0, validation: state.before });
    this.first = state;
    this.saved = state;
  }

  async complete(): Promise<RunState> {
    const { settings, signal } = this.run;
    try {
      // Even the shortest budget gives a model.
      while (this.state.step === 0 || (this.spent() < 1 && !hasStalled(settings, this.state))) await this.advance();
    } catch (error) {
      if (signal?.aborted && error === signal.reason) await this.save();
      throw error;
    }
    await this.recordStep();
    if (this.skippedInARow > 1) throw await this.diverged();
    await this.save();
    return this.state;
  }

  private async advance(): Promise<void> {
    const { settings, learner, selector, validator } = this.run;
    await this.step();
    const { step, elapsedSeconds } = this.state;
    const validationDue = validator && step % settings.validateEvery === 0;
    const overdue = elapsedSeconds - this.saved.elapsedSeconds > MOST_UNSAVED_SECONDS;
    const saveDue = overdue || step % settings.checkpointEvery === 0;
    // A GPU is left one step ahead, so that it has work while the host reads the last loss and packs the next batch.
    if (validationDue || saveDue || !learner.backend.asynchronous) await this.recordStep();
    if (validationDue) await this.validate(validator);
    if ((saveDue || selector.wantsCheckpoint(this.state)) && this.skippedInARow === 0) await this.save();
    if (validationDue || saveDue) await this.run.report.update();
  }

  private async step(): Promise<void> {
    const { settings, learner, batches, signal } = this.run;
    const started = performance.now();
    const step = this.state.step + 1;
    const learningRate = learningRateAt(settings, step, Math.min(1, this.spent()));
    const { batch, next: cursor } = batches.from(this.state.cursor, this.goesBothWays());
    const result = await learner.queueStep(batch, step, learningRate, signal);
    this.countTimeSince(started);
    try {
      await this.recordStep();
    } finally {
      this.state = { ...this.state, step, cursor, targetTokens: this.state.targetTokens + targetTokensOf(batch) };
      this.unrecorded = { learningRate, result };
    }
  }

  /** Waits for the result of the state's step, unless that has been logged already. */
  private async recordStep(): Promise<void> {
    if (!this.unrecorded) return;
    const started = performance.now();
    const { learningRate, result } = this.unrecorded;
    this.unrecorded = undefined;
    const { loss, gradientNorm } = result();
    this.countTimeSince(started);
    const { step, cursor, targetTokens, seconds } = this.state;
    this.log.add({ step, loss, learningRate, targetTokens, seconds, gradientNorm, epoch: cursor.epoch + 1 });
    await this.watchForDivergence(gradientNorm);
    this.run.onProgress?.(this.meter.after(this.state, loss, learningRate));
  }

  private countTimeSince(started: number): void {
    const seconds = this.state.seconds + (performance.now() - started) / 1000;
    this.state = { ...this.state, seconds, elapsedSeconds: this.elapsedSeconds() };
  }

  private async watchForDivergence(gradientNorm: number): Promise<void> {
    this.skippedInARow = Number.isFinite(gradientNorm) ? 0 : this.skippedInARow + 1;
    if (this.skippedInARow === 1) {
      this.run.notify(`Skipped step ${formatNumber(this.state.step)}: its gradient is not finite.`);
    }
    if (this.skippedInARow === MOST_SKIPPED_STEPS) throw await this.diverged();
  }

  private async diverged(): Promise<DragomanError> {
    const { step } = this.saved;
    // A checkpoint made just after the last update holds the very weights that fail, so no resume could use it.
    const ruined = step > this.first.step && step === this.state.step - this.skippedInARow;
    const whole = ruined ? await this.run.selector.withdraw(this.saved) : step;
    const kept = whole > 0 ? ` The checkpoint of step ${formatNumber(whole)} is whole.` : "";
    return new DragomanError(
      `The gradient was not finite for ${this.skippedInARow} steps in a row.${kept} Run again with a lower learningRate.`,
    );
  }

  /** Not stopped by the signal: a resumed run would go without this validation, and so differ. */
  private async validate(validator: Validator): Promise<void> {
    const scores = await validator.score();
    const { step } = this.state;
    this.state = afterValidation(this.state, scores);
    // A run must not stop early before it has turned to its own direction. At the turn itself, it has yet to.
    if (this.spent() <= (this.run.settings.bothDirections ?? 0)) this.state = { ...this.state, stalled: 0 };
    this.log.add({ step, validation: scores });
    this.run.notify(`Step ${formatNumber(step)}: ${describeScores(scores)}.`);
  }

  private async save(): Promise<void> {
    await this.recordStep();
    const { checkpoints, selector } = this.run;
    const { step } = this.state;
    if (step === this.saved.step) return;
    const { steps, minutes } = this.run.settings;
    this.state = {
      ...this.state,
      elapsedSeconds: this.elapsedSeconds(),
      logBytes: this.log.bytes,
      budget: { steps, minutes },
    };
    this.log.flush();
    await checkpoints.save(this.state);
    await selector.afterCheckpoint(this.state, this.saved);
    this.saved = this.state;
  }

  private elapsedSeconds(): number {
    return this.first.elapsedSeconds + (performance.now() - this.run.startedAt) / 1000;
  }

  private goesBothWays(): boolean {
    return this.spent() < (this.run.settings.bothDirections ?? 0);
  }

  private spent(): number {
    return spentShare(this.run.settings, this.state.step, this.state.elapsedSeconds);
  }
}
