/** run.json: what a run was started with, so that the same command resumes it and another one cannot harm it. */
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { codeOf, DragomanError } from "../../base/errors.ts";
import { validated } from "../../base/validate.ts";
import { counted } from "../../base/wording.ts";
import { replaceFile, UNFINISHED } from "../../files/atomic.ts";
import { isSystemClutter } from "../../files/clutter.ts";
import { jsonText, readVersioned } from "../../files/json.ts";
import type { Languages } from "../../languages/language.ts";
import { modelSchema } from "../../model/config.ts";
import { languagesSchema, WEIGHTS_FILE } from "../../store/model-folder.ts";
import type { Weighting } from "../data/mixture.ts";
import { changedSettings } from "../recipe/changes.ts";
import { type Settings, settingsSchema } from "../recipe/settings.ts";
import { savedSteps } from "./checkpoints.ts";
import { LOCK_FILE } from "./lock.ts";
import { RUN_FORMAT } from "./state.ts";

const RUN_FILE = "run.json";
const ELSEWHERE = "Train in another folder.";

/** It is made before the run is. */
export const BACK_TRANSLATION_FOLDER = "back-translation";

const isClutter = (name: string): boolean =>
  isSystemClutter(name) || name === LOCK_FILE || name === BACK_TRANSLATION_FOLDER || name.endsWith(UNFINISHED);

const fingerprintSchema = z.strictObject({ pairs: z.int(), sha256: z.string() });

const recordSchema = z.strictObject({
  formatVersion: z.literal(RUN_FORMAT),
  /** The model that it fine-tunes, as the user named it. */
  from: z.optional(z.string()),
  languages: z.optional(languagesSchema),
  /** All of them, if there are several. */
  directions: z.optional(z.array(languagesSchema)),
  weights: z.optional(z.array(z.number())),
  temperature: z.optional(z.number()),
  /** For each monolingual text, so that more text is refused before it is translated. */
  backTranslatedParts: z.optional(z.array(z.int())),
  text: z.strictObject({ training: fingerprintSchema, validation: fingerprintSchema }),
  /** A small corpus gives fewer subwords than were asked for. */
  requestedVocabSize: z.int(),
  settings: settingsSchema,
});

export type RunRecord = Readonly<Omit<z.infer<typeof recordSchema>, "formatVersion">>;

export const SHAPE_KEYS = z.keyof(z.omit(modelSchema, { dropout: true, attentionDropout: true })).options;

/** A change in any of these would make the checkpoints, or the place in the corpus, mean something else. */
export const FIXED_KEYS = [
  "preset",
  "subwords",
  ...SHAPE_KEYS,
  "optimizer",
  "seed",
  "maxPairTokens",
  "validation",
] as const;

/** What a folder holds beside locks and unfinished files: nothing, if it does not exist. */
export async function namesInRun(folder: string, remedy = ELSEWHERE): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown): string[] => {
    if (codeOf(error) === "ENOENT") return [];
    const fault = codeOf(error) === "ENOTDIR" ? "is not a folder" : `cannot be read (${codeOf(error)})`;
    throw new DragomanError(`${folder} ${fault}. ${remedy}`);
  });
  return names.filter((name) => !isClutter(name));
}

/** The run to resume, or nothing if a new one may start here. Refuses a folder that holds anything else. */
export async function findRun(folder: string): Promise<RunRecord | undefined> {
  const names = await namesInRun(folder);
  if (!names.includes(RUN_FILE)) {
    if (names.length === 0) return undefined;
    throw new DragomanError(`${folder} holds ${names[0]}, and is not a training run. Name a new or empty folder.`);
  }
  const path = join(folder, RUN_FILE);
  const record = validated(recordSchema, await readVersioned(path, RUN_FORMAT, ELSEWHERE), path);
  if (savedSteps(folder).length > 0) return record;
  if (!names.includes(WEIGHTS_FILE)) return undefined; // it stopped before it had anything to lose
  throw new DragomanError(`${folder} holds a model, but no checkpoint to resume from. ${ELSEWHERE}`);
}

export async function saveRun(folder: string, record: RunRecord): Promise<void> {
  // Parsing puts the keys in one order, so that a resume changes the file only where it changes the run.
  const stored = recordSchema.parse({ formatVersion: RUN_FORMAT, ...record });
  await replaceFile(join(folder, RUN_FILE), jsonText(stored));
}

export function cannotResume(folder: string, difference: string): DragomanError {
  return new DragomanError(
    `${folder} holds a run ${difference}. To resume it, give what it had. To start anew, name another folder.`,
  );
}

/** The first run's settings with the user's changes. */
export function resumedSettings(folder: string, record: RunRecord, explicit: Partial<Settings>): Settings {
  const { settings, requestedVocabSize } = record;
  const before = { subwords: "bpe", optimizer: "adam", ...settings };
  for (const key of FIXED_KEYS) {
    const asBefore = explicit[key] === before[key] || (key === "vocabSize" && explicit[key] === requestedVocabSize);
    if (key in explicit && !asBefore)
      throw cannotResume(folder, `with ${key} ${before[key] ?? "unset"}, not ${explicit[key]}`);
  }
  return { ...changedSettings(settings, explicit), vocabSize: settings.vocabSize };
}

/** A run that was started without naming its languages may be given them later. */
export function resumedDirections(
  folder: string,
  record: RunRecord,
  given: readonly Languages[],
): readonly Languages[] {
  const own = record.directions ?? (record.languages ? [record.languages] : []);
  const [before, now] = [own, given].map((all) => all.map(({ source, target }) => `${source}-${target}`).join(" and "));
  // Text that was read for one direction is not known to serve more.
  if (now && now !== before && (before || given.length > 1))
    throw cannotResume(folder, `for ${before || "one direction"}, not ${now}`);
  return now ? given : own;
}

/** The place in an epoch would mean something else with other shares. */
export function resumedWeighting(folder: string, record: RunRecord, given: Weighting): Weighting {
  for (const key of ["weights", "temperature"] as const) {
    if (given[key] !== undefined && String(given[key]) !== String(record[key]))
      throw cannotResume(folder, `with ${key} ${record[key] ?? "unset"}, not ${given[key]}`);
  }
  return { weights: record.weights, temperature: record.temperature };
}

/** A resume needs nothing more of the model that it started from, so that need not be named again. */
export function checkSameOrigin(folder: string, { from }: RunRecord, given?: string): void {
  if (given === undefined || (from !== undefined && resolve(from) === resolve(given))) return;
  throw cannotResume(folder, `that started from ${from ?? "random weights"}, not from ${given}`);
}

export function checkSameText(folder: string, before: RunRecord["text"], now: RunRecord["text"]): void {
  for (const part of ["training", "validation"] as const) {
    if (before[part].sha256 === now[part].sha256) continue;
    const sizes = `${counted(before[part].pairs, "pair")}, against ${counted(now[part].pairs, "pair")} now`;
    throw cannotResume(
      folder,
      `on other ${part} text (${before[part].pairs === now[part].pairs ? "as many pairs, but not the same" : sizes})`,
    );
  }
}
