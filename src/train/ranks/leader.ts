/** Rank 0's side of a run. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../../backends/backend.ts";
import { DragomanError, messageOf } from "../../base/errors.ts";
import { giveWay } from "../../base/pacing.ts";
import type { Example } from "../../model/loss.ts";
import type { Settings } from "../recipe/settings.ts";
import { Learner, type LearnerOptions, type StepResult } from "../step/learner.ts";
import type { Group } from "./group.ts";
import { exchange, packBatch, shareState } from "./messages.ts";

/** A learner whose steps all ranks take. A step that has begun cannot be stopped. */
class LeadingLearner extends Learner {
  /** The others are then waiting for a sum, and cannot hear a message. */
  isInStep = false;
  private hasStarted = false;

  constructor(
    private readonly group: Group,
    private readonly runSettings: Settings,
    private readonly onStopWanted: () => Promise<void>,
    options: LearnerOptions,
  ) {
    super(group.backend, runSettings, { ...options, collective: group.collective });
  }

  override async queueStep(
    batch: readonly Example[],
    step: number,
    rate: number,
    signal?: AbortSignal,
  ): Promise<() => StepResult> {
    const { mpi } = this.group;
    await giveWay(signal);
    this.setInStep(true);
    if (!this.hasStarted) {
      await exchange(mpi, { kind: "start", settings: this.runSettings }, false);
      shareState(mpi, this);
      this.hasStarted = true;
    }
    const { stopWanted } = await exchange(mpi, { kind: "step", step, rate, batch: packBatch(batch) }, false);
    const result = await super.queueStep(batch, step, rate);
    this.setInStep(false);
    if (stopWanted) await this.onStopWanted();
    // A GPU's fault in the step surfaces only here.
    return () => {
      this.setInStep(true);
      const figures = result();
      this.setInStep(false);
      return figures;
    };
  }

  private setInStep(isIn: boolean): void {
    this.isInStep = isIn;
    this.group.inStep(isIn);
  }
}

/** What a run needs in order to lead. */
export interface Leading {
  readonly backend: Backend;
  /** The caller's signal, which also fires when another rank is told to stop. */
  readonly signal: AbortSignal;
  newLearner(settings: Settings, options: LearnerOptions): Learner;
}

/** Runs `train`, and then tells the other ranks how it ended. */
export async function lead<Result>(
  group: Group,
  callersSignal: AbortSignal | undefined,
  train: (leading: Leading) => Promise<Result>,
): Promise<Result> {
  const stopper = new AbortController();
  const { signal } = stopper;
  const passOn = (): void => stopper.abort(callersSignal?.reason);
  if (callersSignal?.aborted) passOn();
  callersSignal?.addEventListener("abort", passOn);
  async function onStopWanted(): Promise<void> {
    await sleep(10); // a scheduler signals all ranks at once, and this one's handler may not have run yet
    stopper.abort(
      new DragomanError("Another rank was told to stop. Every finished step is saved, and the same command resumes."),
    );
  }

  let learner: LeadingLearner | undefined;
  function newLearner(settings: Settings, options: LearnerOptions): Learner {
    learner = new LeadingLearner(group, settings, onStopWanted, options);
    return learner;
  }

  try {
    const result = await train({ backend: group.backend, signal, newLearner });
    await exchange(group.mpi, { kind: "end", result }, false);
    group.leave("idle");
    return result;
  } catch (error) {
    const message = { kind: "stop", message: messageOf(error), aborted: error === signal.reason } as const;
    if (!learner?.isInStep) await exchange(group.mpi, message, false);
    group.leave(learner?.isInStep ? "broken" : "idle");
    throw error;
  } finally {
    callersSignal?.removeEventListener("abort", passOn);
  }
}
