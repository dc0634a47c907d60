/** Writes a model in Dragoman's own format. */

import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod/mini";
import { toFloats, toInt8 } from "../backends/quantize.ts";
import { replaceFile } from "../files/atomic.ts";
import { jsonText } from "../files/json.ts";
import { modelSchema } from "../model/config.ts";
import { Layout } from "../model/layout.ts";
import type { WeightSource } from "../model/load.ts";
import { lexiconBytes } from "../shortlist/binary.ts";
import { diskFolder } from "./disk-folder.ts";
import { type Described, describeOwnModel, MODEL_FORMAT } from "./own-model.ts";
import { CONFIG_FILE, SHORTLIST_FILE, type StoredModel, searchSchema, WEIGHTS_FILE } from "./stored-model.ts";
import { isInt8, type StoredPrecision, scalesName, storedTypes } from "./weights-file.ts";
import { writeTensors } from "./write-tensors.ts";

export { languagesSchema } from "./own-model.ts";
export { WEIGHTS_FILE };

/** What is saved of a model beside its weights. Without `search`, it has the paper's. */
export type Description = Pick<StoredModel, "config" | "subwordFiles" | "languages" | "steering"> &
  Partial<Pick<StoredModel, "search">>;

/** `config` may hold other keys too, which are left out. */
export async function saveConfigAndSubwords(
  path: string,
  { config, subwordFiles, languages, steering, search }: Description,
  shortlist?: true,
): Promise<void> {
  const subwordsSha256: Record<string, string> = {};
  for (const [name, bytes] of Object.entries(subwordFiles)) {
    subwordsSha256[name] = createHash("sha256").update(bytes).digest("hex");
    await replaceFile(join(path, name), bytes);
  }
  const model = {
    ...z.object(modelSchema.shape).parse(config),
    search: search && z.object(searchSchema.shape).parse(search),
  };
  await replaceFile(
    join(path, CONFIG_FILE),
    jsonText({ formatVersion: MODEL_FORMAT, languages, steering, ...model, shortlist, subwordsSha256 }),
  );
}

/** A run has this before it has weights. */
export const readDescription = (path: string): Promise<Described> => describeOwnModel(diskFolder(path));

export async function saveOwnModel(path: string, model: StoredModel, precision: StoredPrecision): Promise<void> {
  await saveConfigAndSubwords(path, model, model.shortlist && true);
  if (model.shortlist) await replaceFile(join(path, SHORTLIST_FILE), lexiconBytes(model.shortlist.lexicon));
  await saveWeights(join(path, WEIGHTS_FILE), model, precision);
}

function saveWeights(file: string, source: WeightSource, precision: StoredPrecision): Promise<void> {
  return writeTensors(file, storedTypes(new Layout(source.config).slots, precision), {}, (put) =>
    source.readWeights((slot, numbers) => {
      if (!isInt8(slot, precision)) return put(slot.name, toFloats(numbers));
      const { values, scales } = toInt8(numbers, slot.shape[0]);
      put(slot.name, values);
      put(scalesName(slot), scales);
    }, precision),
  );
}
