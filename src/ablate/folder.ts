/** An ablation on disk: ablation.json says what was asked for, and ROW/seed-N is a run, with scores.json once it is done. */
import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { codeOf, DragomanError } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { counted } from "../base/wording.ts";
import { replaceFile, UNFINISHED, writeFailure } from "../files/atomic.ts";
import { isSystemClutter } from "../files/clutter.ts";
import { jsonText, readVersioned } from "../files/json.ts";
import { BASE_ROW, type Change } from "./table3.ts";

const FORMAT = 1;
const RECORD_FILE = "ablation.json";
const SCORES_FILE = "scores.json";
const ELSEWHERE = "Name a new or empty folder.";

const recordSchema = z.strictObject({
  formatVersion: z.literal(FORMAT),
  /** By name: the base row's settings as they were given, and each other row's change. */
  rows: z.record(z.string(), z.record(z.string(), z.unknown())),
});

const scoresSchema = z.object({
  perplexity: z.number(),
  bleu: z.number(),
  signature: z.string(),
  parameters: z.int(),
  /** The run's budget. */
  steps: z.int(),
});

export type RunScores = Readonly<z.infer<typeof scoresSchema>>;

export class AblationFolder {
  private constructor(
    private readonly path: string,
    private readonly rows: Map<string, Readonly<Record<string, unknown>>>,
  ) {}

  /** Refuses a folder that holds anything else. */
  static async open(path: string): Promise<AblationFolder> {
    const names = await readdir(path).catch((error: unknown): string[] => {
      if (codeOf(error) === "ENOENT") return [];
      throw new DragomanError(`${path} cannot be read as a folder (${codeOf(error)}). ${ELSEWHERE}`);
    });
    if (names.includes(RECORD_FILE)) {
      const file = join(path, RECORD_FILE);
      const { rows } = validated(recordSchema, await readVersioned(file, FORMAT, ELSEWHERE), file);
      return new AblationFolder(path, new Map(Object.entries(rows)));
    }
    const other = names.find((name) => !isSystemClutter(name) && name !== RECORD_FILE + UNFINISHED);
    if (other) throw new DragomanError(`${path} holds ${other}, and is not an ablation. ${ELSEWHERE}`);
    return new AblationFolder(path, new Map());
  }

  /** Records what a row means. Once it has a run, it cannot mean anything else; nor can the base once any row has. */
  async claim(row: string, settings: Change): Promise<void> {
    const isBase = row === BASE_ROW.name;
    const [before, now]: Readonly<Record<string, unknown>>[] = [this.rows.get(row) ?? settings, settings];
    const key = Object.keys({ ...before, ...now }).find((each) => before[each] !== now[each]);
    if (key && (isBase ? [...this.rows.keys()] : [row]).some((name) => existsSync(join(this.path, name)))) {
      const [was, is] = [before, now].map((values) => values[key] ?? "unset");
      const remedy = isBase ? "name another folder" : "give the row another name";
      throw new DragomanError(
        `${this.path} holds a row "${row}" with ${key} ${was}, not ${is}. To go on, give what it had. Otherwise ${remedy}.`,
      );
    }
    this.rows.set(row, settings);
    await mkdir(this.path, { recursive: true }).catch((error: unknown) => {
      throw writeFailure(this.path, error);
    });
    const record = { formatVersion: FORMAT, rows: Object.fromEntries(this.rows) };
    await replaceFile(join(this.path, RECORD_FILE), jsonText(record));
  }

  runFolder(row: string, seed: number): string {
    return join(this.path, row, `seed-${seed}`);
  }
}

/** Nothing if the run is not done. `steps` is the budget that it should have had. */
export async function readScores(run: string, steps: number): Promise<RunScores | undefined> {
  const file = join(run, SCORES_FILE);
  if (!existsSync(file)) return undefined;
  const stored = await readVersioned(file, FORMAT, "Delete it, and the run will be scored again.");
  const scores = validated(scoresSchema, stored, file);
  if (scores.steps === steps) return scores;
  // A base that is made again in as many minutes seldom takes as many steps.
  throw new DragomanError(
    `${run} had ${counted(scores.steps, "step")}, but the base now calls for ${counted(steps, "step")}. ` +
      "Delete that folder, and the run will be made again.",
  );
}

export const saveScores = (run: string, scores: RunScores): Promise<void> =>
  replaceFile(join(run, SCORES_FILE), jsonText({ formatVersion: FORMAT, ...scores }));
