/** A model on disk: config.json, subwords.spm and model.safetensors. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { DragomanError } from "../errors.ts";
import { replaceFile } from "../files/atomic.ts";
import { jsonText, readFailure } from "../files/json.ts";
import { modelSchema } from "../model/config.ts";
import { Layout } from "../model/layout.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import { openSubwords, SENTENCEPIECE_FILE, type SubwordFiles } from "../subwords/files.ts";
import { validated } from "../validate.ts";
import { checkBufferFile, readSlots } from "./buffer-file.ts";
import { MODEL_FORMAT, readVersioned } from "./format.ts";
import type { StoredModel } from "./stored-model.ts";

export const WEIGHTS_FILE = "model.safetensors";
const CONFIG_FILE = "config.json";

const REMEDY = "Copy the model's folder again, or train it again.";

export const languagesSchema = z.strictObject({ source: z.string(), target: z.string() });

const configSchema = modelSchema.extend({
  formatVersion: z.literal(MODEL_FORMAT),
  languages: languagesSchema.optional(),
  subwordsSha256: z.string(),
});

const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

/** All of a model but its weights. */
export type Description = Pick<StoredModel, "config" | "subwordFiles" | "languages"> &
  Partial<Pick<StoredModel, "search">>;

/** `config` may hold other keys too, which are left out. */
export async function saveConfigAndSubwords(
  path: string,
  { config, subwordFiles, languages }: Description,
): Promise<void> {
  const spm = subwordFiles[SENTENCEPIECE_FILE];
  const model = modelSchema.strip().parse(config);
  const stored = { formatVersion: MODEL_FORMAT, languages, ...model, subwordsSha256: sha256(spm) };
  await replaceFile(join(path, SENTENCEPIECE_FILE), spm);
  await replaceFile(join(path, CONFIG_FILE), jsonText(stored));
}

/** A run has this before it has weights. */
export async function readDescription(path: string): Promise<Omit<StoredModel, "precision" | "readWeights">> {
  const found = await stat(path).catch(() => undefined);
  const configPath = join(path, CONFIG_FILE);
  if (!existsSync(configPath)) {
    const fault = !found ? "does not exist" : found.isDirectory() ? `has no ${CONFIG_FILE}` : "is a file";
    throw new DragomanError(`The model ${path} ${fault}. Name a folder that \`dragoman train\` wrote.`);
  }
  const stored = validated(configSchema, await readVersioned(configPath, MODEL_FORMAT, REMEDY), configPath);
  const { formatVersion: _, languages, subwordsSha256, ...config } = stored;

  const spmPath = join(path, SENTENCEPIECE_FILE);
  const spm = await readFile(spmPath).catch((error: unknown) => {
    throw readFailure(spmPath, error, REMEDY);
  });
  if (sha256(spm) !== subwordsSha256) {
    throw new DragomanError(`${spmPath} is damaged, or is not the one that this model was trained with. ${REMEDY}`);
  }
  const subwordFiles: SubwordFiles = { [SENTENCEPIECE_FILE]: spm };
  const subwords = openSubwords(subwordFiles, path);
  if (subwords.target.size !== config.vocabSize) {
    throw new DragomanError(
      `${spmPath} has ${subwords.target.size} subwords, but ${configPath} says ${config.vocabSize}. ${REMEDY}`,
    );
  }
  return { name: path, config, languages, subwordFiles, subwords, search: PAPER_SEARCH };
}

export async function openModelFolder(path: string): Promise<StoredModel> {
  const description = await readDescription(path);
  const file = join(path, WEIGHTS_FILE);
  const remedy = existsSync(file) ? REMEDY : `A run has weights from its first checkpoint on. ${REMEDY}`;
  const layout = new Layout(description.config);
  await checkBufferFile(file, layout, remedy);
  return { ...description, precision: "float32", readWeights: (take) => readSlots(file, layout, remedy, take) };
}
