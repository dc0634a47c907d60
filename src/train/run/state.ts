import { createHash } from "node:crypto";
import * as z from "zod/mini";
import { DragomanError } from "../../base/errors.ts";
import { validated } from "../../base/validate.ts";
import { jsonText, readVersioned } from "../../files/json.ts";

/** Runs count apart from models, so that a new training setting leaves models readable by older releases. */
export const RUN_FORMAT = 1;

const count = z.int().check(z.nonnegative());

const plainScores = z.strictObject({ loss: z.number(), bleu: z.number() });

export const scoresSchema = z.extend(plainScores, { directions: z.optional(z.record(z.string(), plainScores)) });

/** Where a run stands. With the weights and Adam's moments, it is all that a resume needs. */
const stateSchema = z.strictObject({
  formatVersion: z.literal(RUN_FORMAT),
  /** Steps done. */
  step: count,
  cursor: z.strictObject({ epoch: count, index: count }),
  targetTokens: count,
  /** In training steps alone. */
  seconds: z.number().check(z.nonnegative()),
  /** With preparation, validation and saving. A budget in minutes counts these. */
  elapsedSeconds: z.number().check(z.nonnegative()),
  /** Of the model that fine-tuning started from. */
  before: z.optional(scoresSchema),
  /** The validation with the highest BLEU. */
  best: z.optional(z.extend(scoresSchema, { step: count })),
  lowestLoss: z.optional(z.number()),
  /** Validations since either of those two improved. */
  stalled: count,
  /** The run's, when this was saved. run.json gets a new one before any checkpoint does. */
  budget: z.optional(z.strictObject({ steps: z.optional(count), minutes: z.optional(z.number()) })),
  /** The length of log.jsonl. */
  logBytes: count,
});

export type RunState = Readonly<z.infer<typeof stateSchema>>;

export const FIRST_STATE: RunState = {
  formatVersion: RUN_FORMAT,
  step: 0,
  cursor: { epoch: 0, index: 0 },
  targetTokens: 0,
  seconds: 0,
  elapsedSeconds: 0,
  stalled: 0,
  logBytes: 0,
};

const checksumOf = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** A wrong digit in a state would go unnoticed and change the run, so the file holds a checksum of its other keys. */
export const stateText = (state: RunState): string => jsonText({ ...state, sha256: checksumOf(state) });

export async function readState(path: string, remedy: string): Promise<RunState> {
  const { sha256, ...state } = (await readVersioned(path, RUN_FORMAT, remedy)) as Record<string, unknown>;
  if (sha256 !== checksumOf(state)) throw new DragomanError(`${path} does not match its checksum. ${remedy}`);
  return validated(stateSchema, state, path);
}
