import type { Backend } from "../backends/backend.ts";
import { defaultThreads } from "../backends/cpu/cores.ts";
import { openBackend } from "../backends/devices.ts";
import { DragomanError } from "../base/errors.ts";
import { counted } from "../base/wording.ts";
import { launchIn } from "../collective/launcher.ts";
import { corporaOf, isPipe } from "../corpus/corpus.ts";
import { pairFlag, turnedRound } from "../languages/pair.ts";
import { couplesIn, couplesOf } from "./data/couples.ts";
import { CorpusPreparer } from "./data/preparer.ts";
import { hasStalled } from "./early-stopping.ts";
import { type Run, TrainingLoop } from "./loop.ts";
import { checkTemperature, requestOf, type TrainOptions, type TrainRequest } from "./options.ts";
import { checkNewModel, openOrigin, type RunRequest } from "./prepare.ts";
import { follow } from "./ranks/follower.ts";
import { joinGroup } from "./ranks/group.ts";
import { type Leading, lead } from "./ranks/leader.ts";
import { summarizeRequest } from "./ranks/request-summary.ts";
import { spentShare } from "./recipe/schedule.ts";
import type { Settings } from "./recipe/settings.ts";
import type { FinalWeights } from "./run/finished.ts";
import { lockFolder } from "./run/lock.ts";
import { findRun, type RunRecord } from "./run/record.ts";
import type { RunState } from "./run/state.ts";
import { startRun } from "./start.ts";
import type { ValidationScores } from "./validator.ts";

export type { TrainOptions };

export interface TrainResult extends FinalWeights {
  /** The folder to give to `Translator.load`. */
  readonly model: string;
  readonly settings: Settings;
  readonly steps: number;
  readonly targetTokens: number;
  /** In training steps alone. */
  readonly seconds: number;
  readonly stoppedEarly: boolean;
  /** Of the model that fine-tuning started from, on the same text as `validation`. */
  readonly validationBefore?: ValidationScores;
}

/**
 * Learns subwords and a model from parallel text, fine-tunes a model on it, or resumes the run in `out`.
 * Under mpirun or srun, all ranks call it alike, and train together.
 */
export async function train(options: TrainOptions): Promise<TrainResult> {
  const startedAt = performance.now();
  const request = requestOf(options);
  const launch = launchIn(process.env);
  if (!launch) return trainHere(request, options, startedAt);

  const { signal, notify } = request;
  const group = await joinGroup(launch, options, () => summarizeRequest(request, options.precision));
  try {
    if (group.mpi.rank > 0) return await follow(group, signal);
    notify(`Training with ${group.description}.`);
    return await lead(group, signal, (leading) =>
      trainHere({ ...request, signal: leading.signal }, options, startedAt, leading),
    );
  } finally {
    group.backend.dispose();
  }
}

/** In the process that owns the run's folder. */
async function trainHere(
  request: TrainRequest,
  options: TrainOptions,
  calledAt: number,
  leading?: Leading,
): Promise<TrainResult> {
  const { folder, from, signal, notify } = request;
  // A folder that holds something else is refused before even a lock is put in it.
  const record = await findRun(folder);
  if (!record) checkTemperature(request);
  if (!record && !from) await checkNewModel(request);

  const unlock = await lockFolder(folder, notify);
  const preparer = new CorpusPreparer(folder, { threads: options.threads ?? defaultThreads(), signal }, notify);
  let backend: Backend | undefined;
  try {
    const synthetic = request.monolingual.length > 0 ? await syntheticText(request, options, record) : undefined;
    // Back-translation takes none of the run's minutes.
    const startedAt = synthetic ? performance.now() : calledAt;
    backend = leading?.backend ?? (await openBackend(options));
    const { run, state } = await startRun({ ...request, synthetic, preparer }, backend, leading);
    return await completeRun({ ...run, startedAt, onProgress: options.onProgress }, state).catch(
      async (error: unknown) => {
        await run.report.stop();
        throw error;
      },
    );
  } finally {
    preparer.dispose();
    unlock();
    if (!leading) backend?.dispose();
  }
}

/** Of several ranks, the first does this alone. */
async function syntheticText(
  request: TrainRequest,
  options: TrainOptions,
  record: RunRecord | undefined,
): Promise<RunRequest["synthetic"]> {
  const { corpora, valid, corpusOptions, directions, weights, from, notify } = request;
  const couples = couplesOf(directions);
  const texts = [...corpora, ...(valid ? corporaOf(valid) : [])];
  // A text that is not there, or a model that will not do, is refused before the long work.
  for (const corpus of texts) await couplesIn(corpus, couples, corpusOptions);
  if (from && !record) await openOrigin(request, from);
  async function trainReverse(folder: string): Promise<unknown> {
    for (const corpus of texts) {
      if (typeof corpus !== "string" || !(await isPipe(corpus))) continue;
      throw new DragomanError(`${corpus} is a pipe, which cannot be read for two models. Give a file, or --reverse.`);
    }
    const reversed = turnedRound(directions[0]);
    notify(`First training a model for ${pairFlag(reversed)}, to back-translate with.`);
    const changes = { directions: [reversed], weights: weights?.slice(0, corpora.length), temperature: undefined };
    return trainHere({ ...request, ...changes, folder, couples, monolingual: [] }, options, performance.now());
  }
  const { backTranslate } = await import("./back-translation/back-translate.ts");
  return backTranslate({
    ...request,
    record,
    trainReverse,
    device: { device: options.device, threads: options.threads },
  });
}

async function completeRun(run: Run, first: RunState): Promise<TrainResult> {
  const { folder, settings, notify } = run;
  if (first.step === 0 && spentShare(settings, 0, (performance.now() - run.startedAt) / 1000) > 0.5) {
    notify("Preparing the corpus took most of the minutes given, which leaves little for training.");
  }
  const last = await new TrainingLoop(run, first).complete();
  const stoppedEarly = hasStalled(settings, last);
  if (stoppedEarly)
    notify(`Stopped early: ${counted(last.stalled, "validation")} brought no gain. Raise patience to go on.`);
  else if (last.step === first.step) notify("The budget was already spent. Give more steps or minutes to go on.");
  const { step: steps, targetTokens, seconds, before: validationBefore } = last;
  const weights = await run.selector.finish(last);
  await run.report.finish(weights.validation);
  return { model: folder, settings, steps, targetTokens, seconds, stoppedEarly, validationBefore, ...weights };
}
