/** checkpoints/finished.json: what the model was made of when the run last came to an end, or bettered that. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { replaceFile } from "../../files/atomic.ts";
import { jsonText } from "../../files/json.ts";
import { WEIGHTS_FILE } from "../../store/model-folder.ts";
import type { ValidationScores } from "../validator.ts";
import { checkpointFolder } from "./checkpoints.ts";
import { scoresSchema } from "./state.ts";

export interface FinalWeights {
  /** The checkpoints whose mean the model is. */
  readonly averagedSteps: readonly number[];
  readonly validation?: ValidationScores;
}

const finishedSchema = z.object({
  averagedSteps: z.array(z.int()).check(z.minLength(1)),
  validation: z.optional(scoresSchema),
});

const pathIn = (run: string): string => join(checkpointFolder(run), "finished.json");

export const saveFinished = (run: string, weights: FinalWeights): Promise<void> =>
  replaceFile(pathIn(run), jsonText(weights));

/** If the file is damaged, the run counts as one that never ended. */
export async function readFinished(run: string): Promise<FinalWeights | undefined> {
  if (!existsSync(join(run, WEIGHTS_FILE))) return undefined;
  return readFile(pathIn(run), "utf8")
    .then((text) => finishedSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
}
