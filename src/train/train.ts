import * as z from "zod/mini";
import type { Backend } from "../backends/backend.ts";
import { defaultThreads } from "../backends/cpu/cores.ts";
import { type DeviceOptions, openBackend } from "../backends/devices.ts";
import { DragomanError } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { counted } from "../base/wording.ts";
import { launchIn } from "../collective/launcher.ts";
import type { CleaningOptions } from "../corpus/clean.ts";
import { type Corpus, corporaOf, corpusOptionsSchema, parseLanguages, type ReadingOptions } from "../corpus/corpus.ts";
import { CorpusPreparer } from "./data/preparer.ts";
import { hasStalled } from "./early-stopping.ts";
import { type Run, TrainingLoop } from "./loop.ts";
import type { RunRequest } from "./prepare.ts";
import type { TrainingProgress } from "./progress.ts";
import { follow } from "./ranks/follower.ts";
import { joinGroup } from "./ranks/group.ts";
import { type Leading, lead } from "./ranks/leader.ts";
import { summarizeRequest } from "./ranks/request-summary.ts";
import { applyPreset } from "./recipe/presets.ts";
import { spentShare } from "./recipe/schedule.ts";
import { type Choices, choicesSchema, explicitSettings, type Settings } from "./recipe/settings.ts";
import type { FinalWeights } from "./run/finished.ts";
import { lockFolder } from "./run/lock.ts";
import { findRun } from "./run/record.ts";
import type { RunState } from "./run/state.ts";
import { startRun } from "./start.ts";
import type { ValidationScores } from "./validator.ts";

/** Beside these, any key of docs/training.md may be given. What is not is picked to suit. */
export interface TrainOptions extends Choices, DeviceOptions, ReadingOptions, CleaningOptions {
  /** A file, the stem of two parallel files, a list of such paths, or a list of [source, target] pairs. */
  readonly corpus: Corpus | readonly string[];
  /** The run's folder, which is also the model. A run that is already there is resumed. */
  readonly out: string;
  /** Such as "en-de". */
  readonly pair?: string;
  /** Validation text. Without it, some of the corpus is held out. */
  readonly valid?: Corpus;
  /** A model to fine-tune: a folder, or a Hugging Face name. It sets the shape and the subwords. */
  readonly from?: string;
  /** If that model has several target languages: the one for sources that start with no tag, such as "fra". */
  readonly target?: string;
  /** An abort saves a checkpoint, and then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called after every step. */
  readonly onProgress?: (progress: TrainingProgress) => void;
}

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

const corpusSchema = z.union([z.string().check(z.minLength(1)), z.array(z.unknown())], {
  error: "must be a path or a list",
});
const checkedElsewhere = z.optional(z.unknown());

const optionsSchema = z.extend(choicesSchema, {
  ...corpusOptionsSchema.shape,
  corpus: corpusSchema,
  out: z.string({ error: "must be the path of a folder" }).check(z.minLength(1)),
  pair: z.optional(z.string({ error: 'must be text such as "en-de"' })),
  valid: z.optional(corpusSchema),
  from: z.optional(z.string({ error: "must name a model" }).check(z.minLength(1))),
  target: z.optional(z.string({ error: 'must be a language code such as "fra"' })),
  ...{ device: checkedElsewhere, precision: checkedElsewhere, threads: checkedElsewhere, signal: checkedElsewhere },
  ...{ onNotice: checkedElsewhere, onProgress: checkedElsewhere },
});

/**
 * Learns subwords and a model from parallel text, fine-tunes a model on it, or resumes the run in `out`.
 * Under mpirun or srun, all ranks call it alike, and train together.
 */
export async function train(options: TrainOptions): Promise<TrainResult> {
  const startedAt = performance.now();
  validated(optionsSchema, options, "Training options");
  const { corpus, out: folder, pair, valid, from, target, signal, onNotice: notify = () => {} } = options;
  const request = {
    ...{ folder, valid, from, target, signal, notify },
    explicit: explicitSettings(z.object(choicesSchema.shape).parse(options)),
    corpora: corporaOf(corpus),
    corpusOptions: z.object(corpusOptionsSchema.shape).parse(options),
    languages: pair === undefined ? undefined : parseLanguages(pair),
  };
  if (target !== undefined && from === undefined) {
    throw new DragomanError("--target goes with --from. Name a new model's languages with --pair.");
  }
  const launch = launchIn(process.env);
  if (!launch) return trainHere(request, options, startedAt);

  const { explicit, corpora, corpusOptions, languages } = request;
  const choices = { ...explicit, out: folder, from, target, precision: options.precision };
  const group = await joinGroup(launch, options, () =>
    summarizeRequest(choices, corpora, valid, { ...corpusOptions, languages }),
  );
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
  request: Omit<RunRequest, "preparer">,
  options: TrainOptions,
  startedAt: number,
  leading?: Leading,
): Promise<TrainResult> {
  const { folder, from, explicit, signal, notify } = request;
  // A folder that holds something else is refused before even a lock is put in it.
  const isNew = !(await findRun(folder));
  // Refuse a wrong shape before reading the corpus, unless the corpus has a say in it.
  if (isNew && !from && (explicit.preset || (explicit.dModel && explicit.heads)))
    applyPreset(explicit.preset ?? "tiny", explicit);

  const unlock = await lockFolder(folder, notify);
  const preparer = new CorpusPreparer(folder, { threads: options.threads ?? defaultThreads(), signal }, notify);
  let backend: Backend | undefined;
  try {
    backend = leading?.backend ?? (await openBackend(options));
    const { run, state } = await startRun({ ...request, preparer }, backend, leading);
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
