/** Sets up a run's learner, batches and validation, with the weights that its first step starts from. */
import type { Backend } from "../backends/backend.ts";
import { DragomanError } from "../base/errors.ts";
import { counted, formatNumber } from "../base/wording.ts";
import { corporaOf } from "../corpus/corpus.ts";
import { initialize } from "../model/initialize.ts";
import { readIntoBuffer } from "../model/load.ts";
import { RunReport, shortName } from "../report/report.ts";
import type { StoredModel } from "../store/stored-model.ts";
import { Batches } from "./data/batches.ts";
import { encodePair } from "./data/encode-pair.ts";
import { ModelSelector } from "./final-weights.ts";
import type { Run } from "./loop.ts";
import { type PreparedRun, prepareFineTuning, prepareNewRun, prepareResumedRun, type RunRequest } from "./prepare.ts";
import type { Leading } from "./ranks/leader.ts";
import { describePlan } from "./recipe/describe.ts";
import { spentShare } from "./recipe/schedule.ts";
import type { Settings } from "./recipe/settings.ts";
import { Checkpoints } from "./run/checkpoints.ts";
import { findRun, type RunRecord } from "./run/record.ts";
import { FIRST_STATE, type RunState } from "./run/state.ts";
import { Learner } from "./step/learner.ts";
import { objectiveFor } from "./step/objective.ts";
import { describeScores, Validator } from "./validator.ts";

type Parts = Omit<Run, "startedAt">;

const filesOf = (given: readonly unknown[]): string[] =>
  given.filter((each) => typeof each === "string").map(shortName);

/** The folder must be locked. */
export async function startRun(
  request: RunRequest,
  backend: Backend,
  leading?: Leading,
): Promise<{ run: Parts; state: RunState }> {
  const { folder, signal, notify } = request;
  const record = await findRun(folder);
  const { settings, languages, subwords, examples, pairs, validation, origin } = await prepare(
    request,
    record,
    backend,
  );
  const learning = { objective: objectiveFor(settings), notify };
  const learner = leading?.newLearner(settings, learning) ?? new Learner(backend, settings, learning);
  const validator = new Validator(learner, subwords, validation);
  const tooLong = validation.flatMap((text) => text.pairs).length - validator.size;
  if (tooLong > 0) notify(`Left out ${counted(tooLong, "validation pair")} too long for the model.`);
  for (const line of describePlan(settings, learner, examples.targetTokens)) notify(line);
  const parts = {
    ...{ folder, settings, learner, signal, notify },
    batches: new Batches(examples, settings.batchTokens, settings.seed),
    checkpoints: new Checkpoints(folder, learner),
    validator: validator.size > 0 ? validator : undefined,
  };
  // The report's samples are of the first direction.
  const [{ frame, pairs: samples }] = validation;
  const hasSamples = validator.size > 0 && samples.length > 0;
  const run = {
    ...parts,
    selector: await ModelSelector.open(parts),
    report: new RunReport({
      ...{ folder, model: learner.model, subwords, frame, languages, settings, notify },
      corpus: { files: filesOf(request.corpora), pairs },
      validationText: {
        files: filesOf(request.valid ? corporaOf(request.valid) : []),
        pairs: validator.size,
        isHeldOut: !request.valid,
      },
      from: filesOf([record?.from ?? request.from]).at(0),
      examples: hasSamples ? samples.map((pair) => encodePair(pair, subwords, frame)) : examples.firstPart,
      samplesFrom: hasSamples ? "validation" : "training",
    }),
  };
  if (record) return { run, state: await resume(run, record.settings) };
  if (origin) return { run, state: await startFrom(run, origin) };
  initialize(backend, learner.layout, learner.buffers.weights, settings.seed);
  return { run, state: FIRST_STATE };
}

function prepare(request: RunRequest, record: RunRecord | undefined, backend: Backend): Promise<PreparedRun> {
  if (record) return prepareResumedRun(request, record);
  return request.from ? prepareFineTuning(request, request.from, backend) : prepareNewRun(request, backend);
}

async function startFrom(
  { settings, learner, validator, signal, notify }: Parts,
  origin: StoredModel,
): Promise<RunState> {
  await readIntoBuffer(origin, learner.backend, learner.buffers.weights);
  const before = await validator?.score(signal);
  if (before && !Number.isFinite(before.loss)) {
    throw new DragomanError(`${origin.name} gives numbers that are not finite. Copy or download it again.`);
  }
  if (before) notify(`Starting from ${origin.name}: ${describeScores(before)}.`);
  else if (settings.validation)
    notify(`Without validation text, nothing will show whether ${origin.name} gains. Give some with --valid.`);
  return { ...FIRST_STATE, before };
}

/** `last` are the settings that the run last had. */
async function resume({ settings, checkpoints, selector, notify }: Parts, last: Settings): Promise<RunState> {
  const state = await checkpoints.restore(notify);
  const earlier = state.budget ?? last;
  const spent = (budget: Pick<Settings, "steps" | "minutes">): number =>
    spentShare(budget, state.step, state.elapsedSeconds);
  notify(`Resuming after step ${formatNumber(state.step)}.`);
  if (selector.hasFinishedModel && spent(settings) < 1)
    notify("The finished model stays until validation finds a better one, or the run ends.");
  if (settings.steps === earlier.steps && settings.minutes === earlier.minutes) return state;
  if (spent(settings) < 0.25 && spent(earlier) >= 1) {
    notify("This run's recipe was fitted to a far smaller budget. A new run in another folder may well learn more.");
  }
  // The rate rises again, and the loss with it for a while. That must not count as a stall.
  return settings.cooldown > 0 ? { ...state, lowestLoss: undefined, stalled: 0 } : state;
}
