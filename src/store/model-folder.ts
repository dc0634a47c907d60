/** A model on disk: config.json, subwords.spm and model.safetensors. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Backend } from "../backends/backend.ts";
import type { Languages } from "../corpus/languages.ts";
import { DragomanError } from "../errors.ts";
import { replaceFile } from "../files/atomic.ts";
import { jsonText, readFailure } from "../files/json.ts";
import { type ModelConfig, modelSchema } from "../model/config.ts";
import { Layout } from "../model/layout.ts";
import { Transformer } from "../model/transformer.ts";
import { readSubwords } from "../subwords/sentencepiece.ts";
import type { Subwords } from "../subwords/subwords.ts";
import { validated } from "../validate.ts";
import { checkBufferFile, loadBuffer } from "./buffer-file.ts";
import { MODEL_FORMAT, readVersioned } from "./format.ts";

export const WEIGHTS_FILE = "model.safetensors";
const CONFIG_FILE = "config.json";
const SUBWORDS_FILE = "subwords.spm";

const REMEDY = "Copy the model's folder again, or train it again.";

export const languagesSchema = z.strictObject({ source: z.string(), target: z.string() });

const configSchema = modelSchema.extend({
  formatVersion: z.literal(MODEL_FORMAT),
  languages: languagesSchema.optional(),
  subwordsSha256: z.string(),
});

/** All of a model but its weights. */
export interface ModelFolder {
  readonly path: string;
  readonly config: ModelConfig;
  readonly languages?: Languages;
  readonly subwords: Subwords;
}

const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

/** `config` may hold other keys too, which are left out. */
export async function saveConfigAndSubwords(
  path: string,
  config: ModelConfig,
  spm: Uint8Array,
  languages?: Languages,
): Promise<void> {
  const model = modelSchema.strip().parse(config);
  const stored = { formatVersion: MODEL_FORMAT, languages, ...model, subwordsSha256: sha256(spm) };
  await replaceFile(join(path, SUBWORDS_FILE), spm);
  await replaceFile(join(path, CONFIG_FILE), jsonText(stored));
}

export async function openModelFolder(path: string): Promise<ModelFolder & { readonly spm: Uint8Array }> {
  const found = await stat(path).catch(() => undefined);
  const configPath = join(path, CONFIG_FILE);
  if (!existsSync(configPath)) {
    const fault = !found ? "does not exist" : found.isDirectory() ? `has no ${CONFIG_FILE}` : "is a file";
    throw new DragomanError(`The model ${path} ${fault}. Name a folder that \`dragoman train\` wrote.`);
  }
  const stored = validated(configSchema, await readVersioned(configPath, MODEL_FORMAT, REMEDY), configPath);
  const { formatVersion: _, languages, subwordsSha256, ...config } = stored;

  const spmPath = join(path, SUBWORDS_FILE);
  const spm = await readFile(spmPath).catch((error: unknown) => {
    throw readFailure(spmPath, error, REMEDY);
  });
  if (sha256(spm) !== subwordsSha256) {
    throw new DragomanError(`${spmPath} is damaged, or is not the one that this model was trained with. ${REMEDY}`);
  }
  const subwords = readSubwords(spm, spmPath);
  if (subwords.size !== config.vocabSize) {
    throw new DragomanError(
      `${spmPath} has ${subwords.size} subwords, but ${configPath} says ${config.vocabSize}. ${REMEDY}`,
    );
  }
  return { path, config, languages, subwords, spm };
}

/** The model's memory lasts as long as the backend. */
export async function loadTransformer({ path, config }: ModelFolder, backend: Backend): Promise<Transformer> {
  const file = join(path, WEIGHTS_FILE);
  const remedy = existsSync(file) ? REMEDY : `A run has weights from its first checkpoint on. ${REMEDY}`;
  const layout = new Layout(config);
  await checkBufferFile(file, layout, remedy);
  const buffer = layout.allocate(backend);
  await loadBuffer(file, { backend, layout, buffer }, remedy);
  return new Transformer(backend, config, layout.tree(backend, buffer));
}
