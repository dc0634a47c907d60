/** Reads a model in Dragoman's own format: config.json, the subword files and model.safetensors. */

import * as z from "zod/mini";
import { DragomanError } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { checkVersion } from "../files/contents.ts";
import { steeringSchema } from "../languages/steering.ts";
import { modelSchema } from "../model/config.ts";
import { Layout } from "../model/layout.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import { openSubwords } from "../subwords/files.ts";
import { type Folder, type OpenFile, pathOf, readJsonIn, readWhole, streamFile, usingFile } from "./folder.ts";
import { CONFIG_FILE, checkVocabulary, type StoredModel, searchSchema, WEIGHTS_FILE } from "./stored-model.ts";
import { checkFinite } from "./tensors.ts";
import { matchHeader, readSlots } from "./weights-file.ts";

export const MODEL_FORMAT = 1;

const REMEDY = "Copy the model's folder again, or train it again.";

export const languagesSchema = z.strictObject({ source: z.string(), target: z.string() });

const configSchema = z.extend(modelSchema, {
  formatVersion: z.literal(MODEL_FORMAT),
  languages: z.optional(languagesSchema),
  steering: z.optional(steeringSchema),
  search: z.optional(searchSchema),
  /** The folder holds one. A browser would otherwise have to ask for it. */
  shortlist: z.optional(z.boolean()),
  /** By file name. It also tells which files there are, since a URL's folder cannot be listed. */
  subwordsSha256: z.record(z.string().check(z.regex(/^\w[\w.-]*$/)), z.string()),
});

/** All of a model but its weights. */
export type Described = Omit<StoredModel, "precision" | "readWeights">;

/** A run has this before it has weights. */
export async function describeOwnModel(folder: Folder): Promise<Described> {
  const [configPath, json] = [pathOf(folder, CONFIG_FILE), await readJsonIn(folder, CONFIG_FILE, REMEDY)];
  checkVersion(configPath, json, MODEL_FORMAT, REMEDY);
  const stored = validated(configSchema, json, configPath);
  const {
    formatVersion: _,
    shortlist: __,
    languages,
    steering,
    search = PAPER_SEARCH,
    subwordsSha256,
    ...config
  } = stored;

  const subwordFiles: Record<string, Uint8Array> = {};
  for (const [name, sha256] of Object.entries(subwordsSha256)) {
    subwordFiles[name] = await usingFile(folder, name, REMEDY, async (file) => {
      if ((await file.sha256(0)) === sha256) return readWhole(file);
      const path = pathOf(folder, name);
      throw new DragomanError(`${path} is damaged, or is not the one that this model was trained with. ${REMEDY}`);
    });
  }
  const subwords = openSubwords(subwordFiles, folder.name);
  checkVocabulary(folder.name, config, subwords, REMEDY);
  return { name: folder.name, config, languages, steering, subwordFiles, subwords, search };
}

export async function readOwnModel(folder: Folder): Promise<StoredModel> {
  const described = await describeOwnModel(folder);
  const { slots } = new Layout(described.config);
  const remedy = (await folder.has(WEIGHTS_FILE))
    ? REMEDY
    : `A run has weights from its first checkpoint on. ${REMEDY}`;
  const { precision } = await usingFile(folder, WEIGHTS_FILE, remedy, (file) => matchHeader(file, slots));

  async function* finiteSlots(file: OpenFile): ReturnType<typeof readSlots> {
    for await (const [slot, numbers] of readSlots(file, slots)) {
      checkFinite(numbers instanceof Float32Array ? numbers : numbers.scales, slot.name);
      yield [slot, numbers];
    }
  }
  return {
    ...described,
    precision,
    async readWeights(take) {
      for await (const [slot, numbers] of streamFile(folder, WEIGHTS_FILE, remedy, finiteSlots)) take(slot, numbers);
    },
  };
}
