/** Reads a model as transformers keeps it. */
import { DragomanError } from "../../base/errors.ts";
import { validated } from "../../base/validate.ts";
import { codeIn } from "../../languages/language.ts";
import { modelSchema } from "../../model/config.ts";
import { checkRoom } from "../../model/room.ts";
import { type Folder, pathOf } from "../folder.ts";
import { CONFIG_FILE, checkVocabulary, type OpenOptions, type StoredModel } from "../stored-model.ts";
import { isInt8 } from "../weights-file.ts";
import { FAMILIES } from "./families/all.ts";
import { readGeneration } from "./generation.ts";
import { SlotReader } from "./numbers.ts";
import { findShards, REMEDY } from "./shards.ts";
import { readTokenizer } from "./tokenizers/read.ts";
import { matchTensors } from "./weights.ts";

/** The weights come last, so that a folder that fetches its files refuses a wrong model before the large download. */
export async function readPublishedModel(
  folder: Folder,
  type: unknown,
  json: unknown,
  options: OpenOptions,
): Promise<StoredModel> {
  const family = typeof type === "string" && FAMILIES.get(type);
  if (!family) {
    throw new DragomanError(
      `${folder.name} is a model of the type ${JSON.stringify(type).slice(0, 40)}, a family that Dragoman does not know. ` +
        "It runs its own models, OPUS-MT, T5, Flan-T5, mT5, MADLAD-400, M2M100, NLLB-200 and mBART-50: see `dragoman models`.",
    );
  }
  const path = pathOf(folder, CONFIG_FILE);
  const stated = validated(modelSchema, family.configOf(json, path), path);
  checkRoom(stated, "int8", folder.memoryBytes, folder.name);
  const tokenizer = await readTokenizer(folder, { ...stated, type: family.tokenizer ?? type, json }, options);
  const { search, startToken, forcedTag, notice } = await readGeneration(folder, json, family, tokenizer);
  checkVocabulary(folder.name, { ...stated, startToken }, tokenizer.subwords, REMEDY);

  const shards = await findShards(folder);
  const { config, parts } = await matchTensors(folder, family, shards, { ...stated, startToken });
  const languages = tokenizer.languages ?? (forcedTag ? { source: "en", target: codeIn(forcedTag) } : undefined);
  if (notice) options.onNotice?.(notice);
  return {
    ...{ ...tokenizer, name: folder.name, languages, config, search, precision: "int8", quantizedFrom: shards.stamps },
    async readWeights(take, wanted = "float32") {
      const reader = new SlotReader(folder);
      for (const [slot, tensors] of parts) take(slot, await reader.read(slot, tensors, isInt8(slot, wanted)));
    },
  };
}
