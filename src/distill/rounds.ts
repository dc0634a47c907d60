/**
 * A round is one set of pairs and the student that learns them, in a folder of its own. The same inputs find their
 * round again. Other inputs start a new one, so that no change of text or flags costs the translations or a student.
 */
import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import * as z from "zod/mini";
import { validated } from "../base/validate.ts";
import { renameWhenFree, replaceFile, writeFailure } from "../files/atomic.ts";
import { jsonText, readVersioned } from "../files/json.ts";
import { FIXED_KEYS } from "../train/run/record.ts";
import type { Job } from "./job.ts";
import { DEFAULT_MIN_CONFIDENCE } from "./pairs/doubts.ts";
import { DEFAULT_VARIATIONS } from "./pairs/variations.ts";
import type { PairCounts } from "./pairs/write.ts";
import { DISTILL_FORMAT } from "./record.ts";
import { trainRequestOf } from "./student.ts";

const ROUND_FILE = "round.json";

/** All that a run could not be resumed without, by what messages call it. */
export type Inputs = Readonly<Record<string, string>>;

export interface Round {
  readonly number: number;
  readonly folder: string;
  readonly inputs: Inputs;
  readonly counts: PairCounts;
}

const roundSchema = z.strictObject({
  formatVersion: z.literal(DISTILL_FORMAT),
  inputs: z.record(z.string(), z.string()),
  counts: z.strictObject({
    ...{ translated: z.int(), kept: z.int(), real: z.int(), variations: z.int() },
    dropped: z.record(z.string(), z.int()),
  }),
});

const folderOf = (out: string, number: number): string => join(out, `round-${number}`);

/** The oldest first. */
export async function roundsIn(out: string): Promise<Round[]> {
  const numbers = (await readdir(out)).flatMap((name) => /^round-([1-9]\d*)$/.exec(name)?.[1] ?? []).map(Number);
  const rounds: Round[] = [];
  for (const number of numbers.sort((a, b) => a - b)) {
    const folder = folderOf(out, number);
    const [path, remedy] = [join(folder, ROUND_FILE), `Move ${folder} away. The translations are kept.`];
    const { inputs, counts } = validated(roundSchema, await readVersioned(path, DISTILL_FORMAT, remedy), path);
    rounds.push({ number, folder, inputs, counts: counts as PairCounts });
  }
  return rounds;
}

/** Those that are known before any file is read. */
export function inputsOfOptions(job: Job): Inputs {
  const { out, from, weights } = job.options;
  const { minConfidence = DEFAULT_MIN_CONFIDENCE, variations = DEFAULT_VARIATIONS } = job.options;
  const { explicit: settings, corpusOptions: cleaning } = trainRequestOf(job);
  const inputs = {
    ...Object.fromEntries(FIXED_KEYS.map((key) => [key, settings[key]])),
    ...{ seed: job.seed, minConfidence, variations, weights },
    ...cleaning,
    // So that the folder can be moved together with its neighbours. A Hugging Face name comes out the same each time too.
    from: from && `./${relative(out, from)}`,
  };
  return Object.fromEntries(
    Object.entries(inputs).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
  );
}

export const differences = (before: Inputs, now: Inputs): string[] =>
  Object.keys({ ...now, ...before }).filter((key) => before[key] !== now[key]);

/** Makes a round of the pairs in the job's `nextRound`. */
export async function addRound(
  job: Job,
  earlier: readonly Round[],
  inputs: Inputs,
  counts: PairCounts,
): Promise<Round> {
  const number = (earlier.at(-1)?.number ?? 0) + 1;
  const [draft, folder] = [job.files.nextRound, folderOf(job.options.out, number)];
  await replaceFile(join(draft, ROUND_FILE), jsonText({ formatVersion: DISTILL_FORMAT, inputs, counts }));
  await renameWhenFree(draft, folder).catch((error: unknown) => Promise.reject(writeFailure(folder, error)));
  return { number, folder, inputs, counts };
}
