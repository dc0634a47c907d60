/** The last stages: training the student, learning its shortlist, and saving the two as the folder's model. */
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { counted } from "../base/wording.ts";
import { saveOwnModel } from "../store/model-folder.ts";
import { openModel } from "../store/open.ts";
import { SHORTLIST_FILE, stoppable, WEIGHTS_FILE } from "../store/stored-model.ts";
import { requestOf, type TrainOptions, type TrainRequest } from "../train/options.ts";
import { checkNewModel, openOrigin } from "../train/prepare.ts";
import { compactRate } from "../train/recipe/plan.ts";
import { findRun } from "../train/run/record.ts";
import { learnShortlist } from "../train/shortlist/learn.ts";
import { type TrainResult, train } from "../train/train.ts";
import type { Job } from "./job.ts";
import { OWN_OPTIONS } from "./options.ts";
import { corpusFile, TEACHERS_FILE, VALIDATION_FILE } from "./pairs/write.ts";
import type { DistillRecord } from "./record.ts";
import { sha256Of } from "./working-files.ts";

/** A shortlist is learned from no fewer, and some may be too long for it. */
const FEWEST_PAIRS_FOR_A_SHORTLIST = 200;
/** Or a quarter of a small vocabulary. A published model's default would be larger and slower than a student needs. */
const SHORTLIST_SIZE = 2000;
/** The round's own files are all alike, whatever these said of the user's. */
const NOT_PASSED_ON = new Set([...Object.keys(OWN_OPTIONS), "format", "encoding", "columns", "delimiter"]);

/** People's pairs come first, since of two equal pairs the first is kept. */
const pairFilesOf = ({ corpora }: Job, round: string): string[] =>
  [...corpora.map((_, index) => corpusFile(index)), TEACHERS_FILE].map((name) => join(round, name));

function trainOptionsOf(job: Job, round: string): TrainOptions {
  const { from, preset = from === undefined ? "student" : undefined, weights, onProgress } = job.options;
  const valid = join(round, VALIDATION_FILE);
  return {
    ...Object.fromEntries(Object.entries(job.options).filter(([key]) => !NOT_PASSED_ON.has(key))),
    ...{ preset, out: join(round, "run"), corpus: pairFilesOf(job, round), weights: weights && [...weights, 1] },
    valid: existsSync(valid) ? valid : undefined,
    onProgress: (progress) => onProgress?.({ stage: "training", ...progress }),
  };
}

export const trainRequestOf = (job: Job): TrainRequest => requestOf(trainOptionsOf(job, job.files.nextRound));

/** Refuses now what `train` would refuse after the teacher's hours of work. */
export async function checkStudent(job: Job): Promise<void> {
  const request = trainRequestOf(job);
  await (request.from === undefined ? checkNewModel(request) : openOrigin(request, request.from));
}

export async function trainStudent(job: Job, round: string): Promise<TrainResult> {
  const options = trainOptionsOf(job, round);
  const { from, optimizer = "muon", batchTokens, signal } = options;
  if (from === undefined || (await findRun(options.out))) return train(options);
  const { config } = await openModel(from, { ...job.languages, shortlist: false, signal });
  if (!config.ssru && options.optimizer !== "muon") return train(options);
  // Fine-tuning's low rate spares a finished model. A student is still learning, and this is more of the same.
  const { learningRate = compactRate({ ...config, optimizer }, batchTokens) } = options;
  return train({ ...options, optimizer, learningRate });
}

/** Does nothing if the folder's model was made of these weights. */
export async function publish(
  job: Job,
  round: string,
  { model: run, settings }: TrainResult,
  pairs: number,
  record: DistillRecord,
): Promise<void> {
  const { out, pair, device, threads, signal, onProgress } = job.options;
  const size = job.options.shortlistSize ?? Math.min(SHORTLIST_SIZE, Math.ceil(settings.vocabSize / 4));
  const sha256 = await sha256Of(join(run, WEIGHTS_FILE), signal);
  const { model: made } = record.stored;
  if (made?.sha256 === sha256 && made.shortlistSize === size && existsSync(join(out, WEIGHTS_FILE))) return;

  const shortlist = pairs >= FEWEST_PAIRS_FOR_A_SHORTLIST && join(round, SHORTLIST_FILE);
  if (shortlist) {
    const { candidates, tokenCoverage } = await learnShortlist({
      ...{ model: run, corpus: pairFilesOf(job, round), out: shortlist, size, pair, device, threads, signal },
      onProgress: ({ stage, done }) => stage === "reading" && onProgress?.({ stage: "shortlist", done }),
    });
    const coverage = `${(100 * tokenCoverage).toFixed(1)}% of the tokens that the student writes`;
    job.notify(`Learned a shortlist of ${counted(candidates, "candidate")} a sentence, which hold ${coverage}.`);
  } else job.notify("There are too few pairs to learn a shortlist from.");

  const model = stoppable(await openModel(run, { shortlist, signal }), signal);
  // The weights go first and come last, so that a kill never leaves one student's weights with another's subwords.
  await record.save({ model: undefined });
  for (const name of [WEIGHTS_FILE, SHORTLIST_FILE]) await rm(join(out, name), { force: true });
  await saveOwnModel(out, model, "int8");
  await record.save({ model: { round: basename(round), sha256, shortlistSize: size } });
}
