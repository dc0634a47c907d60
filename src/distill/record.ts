/** distill.json: whose translations a folder holds, and which of its stages are finished. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { DragomanError } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { replaceFile } from "../files/atomic.ts";
import { jsonText, readVersioned } from "../files/json.ts";
import { sameCode } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import { languagesSchema } from "../store/model-folder.ts";
import { namesInRun } from "../train/run/record.ts";
import type { Job } from "./job.ts";

export const DISTILL_FORMAT = 1;
const RECORD_FILE = "distill.json";
const ELSEWHERE = "Distill in another folder.";

const recordSchema = z.strictObject({
  formatVersion: z.literal(DISTILL_FORMAT),
  languages: languagesSchema,
  teacher: z.strictObject({ name: z.string(), fingerprint: z.optional(z.string()) }),
  /** `texts` is the fingerprint of what they were made from. */
  sentences: z.optional(
    z.strictObject({ texts: z.optional(z.string()), lines: z.int(), bytes: z.int(), sha256: z.string() }),
  ),
  /** By the checksum of the sentences. */
  teacherSeconds: z.record(z.string(), z.number()),
  /** The weights that the folder's own model was made from. */
  model: z.optional(z.strictObject({ round: z.string(), sha256: z.string(), shortlistSize: z.int() })),
});

type Stored = Readonly<z.infer<typeof recordSchema>>;

/** What the folder held, or nothing if it is new. Refuses a folder that holds anything else. */
export async function findRecord(folder: string): Promise<Stored | undefined> {
  const names = await namesInRun(folder, ELSEWHERE);
  const path = join(folder, RECORD_FILE);
  if (names.includes(RECORD_FILE)) {
    return validated(recordSchema, await readVersioned(path, DISTILL_FORMAT, ELSEWHERE), path);
  }
  if (names.length === 0) return undefined;
  throw new DragomanError(`${folder} holds ${names[0]}, and was not made by distill. Name a new or empty folder.`);
}

export class DistillRecord {
  private constructor(
    private readonly path: string,
    public stored: Stored,
    /** The folder holds translations, so this teacher is known to have the languages. */
    readonly isUnderWay: boolean,
  ) {}

  /** The folder must be locked. Refuses one whose translations are of no use to this job. Writes nothing. */
  static async open({ options, languages, files }: Job, teacher: Stored["teacher"]): Promise<DistillRecord> {
    const [earlier, path] = [await findRecord(options.out), join(options.out, RECORD_FILE)];
    const fresh = { formatVersion: DISTILL_FORMAT, languages, teacher, teacherSeconds: {} } as const;
    if (!earlier || !existsSync(files.translations)) {
      const isForSameText = earlier?.languages.source === languages.source;
      return new DistillRecord(path, { ...fresh, sentences: isForSameText ? earlier.sentences : undefined }, false);
    }
    const difference = differenceOf(earlier, fresh);
    if (!difference) return new DistillRecord(path, earlier, true);
    throw new DragomanError(
      `${options.out} holds translations ${difference}. To resume, give what it had. To start anew, name another folder.`,
    );
  }

  async save(changes: Partial<Stored> = {}): Promise<void> {
    this.stored = { ...this.stored, ...changes };
    await replaceFile(this.path, jsonText(this.stored));
  }
}

function differenceOf(before: Stored, now: Stored): string | undefined {
  if (!(["source", "target"] as const).every((side) => sameCode(before.languages[side], now.languages[side]))) {
    return `for ${pairFlag(before.languages)}, not ${pairFlag(now.languages)}`;
  }
  const [own, given] = [before.teacher, now.teacher];
  // A teacher's folder may have been moved, or removed once its work was done.
  if (own.fingerprint && given.fingerprint ? own.fingerprint === given.fingerprint : own.name === given.name) {
    return undefined;
  }
  return own.name === given.name ? `by other weights than ${own.name} has now` : `by ${own.name}, not ${given.name}`;
}
