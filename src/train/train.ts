import * as z from "zod";
import type { Backend } from "../backends/backend.ts";
import { type DeviceOptions, openBackend } from "../backends/devices.ts";
import { type Corpus, parseLanguages } from "../corpus/corpus.ts";
import { tokenizerFor } from "../metrics/tokenizers.ts";
import { initialize } from "../model/initialize.ts";
import { validated } from "../validate.ts";
import { counted, formatNumber } from "../wording.ts";
import { Batches } from "./batches.ts";
import { Checkpoints } from "./checkpoints.ts";
import { describePlan } from "./describe.ts";
import { type FinalWeights, publishFinalWeights } from "./finish.ts";
import { Learner } from "./learner.ts";
import { hasStalled, type Run, TrainingLoop } from "./loop.ts";
import type { TrainingProgress } from "./meter.ts";
import { prepareNewRun, prepareResumedRun, type RunRequest } from "./prepare.ts";
import { applyPreset } from "./presets.ts";
import { findRun, type RunRecord } from "./run-folder.ts";
import { spentShare } from "./schedule.ts";
import { type Choices, choicesSchema, explicitSettings, type Settings } from "./settings.ts";
import { FIRST_STATE, type RunState } from "./state.ts";
import { Validator } from "./validator.ts";

/** Beside these, any key of docs/training.md may be given. What is not is picked to suit. */
export interface TrainOptions extends Choices, DeviceOptions {
  /** A TSV file, the stem of two parallel files, a list of such paths, or a list of [source, target] pairs. */
  readonly corpus: Corpus | readonly string[];
  /** The run's folder, which is also the model. A run that is already there is resumed. */
  readonly out: string;
  /** Such as "en-de". */
  readonly pair?: string;
  /** Validation text. Without it, some of the corpus is held out. */
  readonly valid?: Corpus;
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
}

const corpusSchema = z.union([z.string().min(1), z.array(z.unknown())], { error: "must be a path or a list" });
const checkedElsewhere = z.unknown().optional();

const optionsSchema = choicesSchema.extend({
  corpus: corpusSchema,
  out: z.string({ error: "must be the path of a folder" }).min(1),
  pair: z.string({ error: 'must be text such as "en-de"' }).optional(),
  valid: corpusSchema.optional(),
  ...{ device: checkedElsewhere, precision: checkedElsewhere, threads: checkedElsewhere, signal: checkedElsewhere },
  ...{ onNotice: checkedElsewhere, onProgress: checkedElsewhere },
});

function isListOfPaths(corpus: TrainOptions["corpus"]): corpus is readonly string[] {
  return Array.isArray(corpus) && corpus.length > 0 && corpus.every((entry) => typeof entry === "string");
}

/** Learns subwords and a model from parallel text, or resumes the run in `out`. */
export async function train(options: TrainOptions): Promise<TrainResult> {
  const startedAt = performance.now();
  validated(optionsSchema, options, "Training options");
  const { corpus, out: folder, pair, valid, signal, onNotice: notify = () => {} } = options;
  const explicit = explicitSettings(choicesSchema.strip().parse(options));
  const languages = pair === undefined ? undefined : parseLanguages(pair);
  const record = await findRun(folder);
  // Refuse a wrong shape before reading the corpus, unless the corpus has a say in it.
  if (!record && (explicit.preset || (explicit.dModel && explicit.heads)))
    applyPreset(explicit.preset ?? "tiny", explicit);

  const request = {
    corpora: isListOfPaths(corpus) ? corpus : [corpus],
    valid,
    languages,
    folder,
    explicit,
    signal,
    notify,
  };
  const backend = await openBackend(options);
  try {
    const run = { ...(await assembleRun(request, record, backend)), startedAt, onProgress: options.onProgress };
    return await completeRun(run, record?.settings);
  } finally {
    backend.dispose();
  }
}

async function assembleRun(
  request: RunRequest,
  record: RunRecord | undefined,
  backend: Backend,
): Promise<Omit<Run, "startedAt">> {
  const { folder, signal, notify } = request;
  const prepared = await (record ? prepareResumedRun(request, record) : prepareNewRun(request, backend));
  const { settings, languages, subwords, examples, validation } = prepared;
  const learner = new Learner(backend, settings, notify);
  const validator = new Validator(learner, subwords, validation, tokenizerFor(languages?.target));
  const tooLong = validation.length - validator.size;
  if (tooLong > 0) notify(`Left out ${counted(tooLong, "validation pair")} too long for the model.`);
  for (const line of describePlan(settings, learner, examples.targetTokens)) notify(line);
  return {
    ...{ folder, settings, learner, signal, notify },
    batches: new Batches(examples, settings.batchTokens, settings.seed),
    checkpoints: new Checkpoints(folder, learner),
    validator: validator.size > 0 ? validator : undefined,
  };
}

/** Where the run stands. `earlier` are the settings that it last ran with, if it is being resumed. */
async function startingState(run: Run, earlier: Settings | undefined): Promise<RunState> {
  const { settings, learner, checkpoints, notify } = run;
  if (!earlier) {
    initialize(learner.backend, learner.layout, learner.buffers.weights, settings.seed);
    return FIRST_STATE;
  }
  const state = await checkpoints.restore(notify);
  notify(`Resuming after step ${formatNumber(state.step)}.`);
  if (settings.steps === earlier.steps && settings.minutes === earlier.minutes) return state;
  if (
    spentShare(settings, state.step, state.elapsedSeconds) < 0.25 &&
    spentShare(earlier, state.step, state.elapsedSeconds) >= 1
  ) {
    notify("This run's recipe was fitted to a far smaller budget. A new run in another folder may well learn more.");
  }
  // The rate rises again, and the loss with it for a while. That must not count as a stall.
  return settings.cooldown > 0 ? { ...state, lowestLoss: undefined, stalled: 0 } : state;
}

async function completeRun(run: Run, earlier: Settings | undefined): Promise<TrainResult> {
  const { folder, settings, notify } = run;
  const first = await startingState(run, earlier);
  if (!earlier && spentShare(settings, 0, (performance.now() - run.startedAt) / 1000) > 0.5) {
    notify("Preparing the corpus took most of the minutes given, which leaves little for training.");
  }
  const last = await new TrainingLoop(run, first).complete();
  const stoppedEarly = hasStalled(settings, last);
  if (stoppedEarly)
    notify(`Stopped early: ${counted(last.stalled, "validation")} brought no gain. Raise patience to go on.`);
  else if (last.step === first.step) notify("The budget was already spent. Give more steps or minutes to go on.");
  const { step: steps, targetTokens, seconds } = last;
  return {
    model: folder,
    settings,
    steps,
    targetTokens,
    seconds,
    stoppedEarly,
    ...(await publishFinalWeights(run, last)),
  };
}
