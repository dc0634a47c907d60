/** Reads a Marian model as transformers keeps it, which is how the OPUS-MT models are published. */
import * as z from "zod";
import { DragomanError } from "../../errors.ts";
import { MARIAN_FILES, openSubwords } from "../../subwords/files.ts";
import { trueOrFalse, validated } from "../../validate.ts";
import { type Folder, type OpenFile, pathOf, readJsonIn, readWhole, streamFile, usingFile } from "../folder.ts";
import { readHeader, verifyChecksum } from "../safetensors.ts";
import { CONFIG_FILE, checkVocabulary, type OpenOptions, type StoredModel, WEIGHTS_FILE } from "../stored-model.ts";
import type { FileTensors } from "../tensors.ts";
import { readTorchTensors } from "../torch/torch-file.ts";
import { fromMarianConfig } from "./config.ts";
import { GENERATION_FILE, type JsonFile, readGeneration } from "./generation.ts";
import { matchTensors, readParts } from "./weights.ts";

export const TOKENIZER_FILE = "tokenizer_config.json";
const TORCH_FILE = "pytorch_model.bin";

const REMEDY = "Copy or download the model again, with all its files from one source.";

const tokenizerSchema = z.object({
  source_lang: z.string().nullish(),
  target_lang: z.string().nullish(),
  separate_vocabs: trueOrFalse.nullish(),
});

async function jsonIfThere(folder: Folder, name: string): Promise<JsonFile | undefined> {
  if (!(await folder.has(name))) return undefined;
  return { path: pathOf(folder, name), json: await readJsonIn(folder, name, REMEDY) };
}

async function readTokenizer(folder: Folder): Promise<Pick<StoredModel, "languages" | "subwordFiles" | "subwords">> {
  const file = await jsonIfThere(folder, TOKENIZER_FILE);
  const settings = file ? validated(tokenizerSchema, file.json, file.path) : {};
  const { source_lang: source, target_lang: target, separate_vocabs: separate } = settings;
  const subwordFiles: Record<string, Uint8Array> = {};
  for (const name of Object.values(MARIAN_FILES)) {
    if (name === MARIAN_FILES.targetIds && !separate) continue;
    subwordFiles[name] = await usingFile(folder, name, REMEDY, readWhole);
  }
  const languages = source && target ? { source, target } : undefined;
  return { languages, subwordFiles, subwords: openSubwords(subwordFiles, folder.name) };
}

async function readSafetensors(file: OpenFile): Promise<FileTensors> {
  const header = await readHeader(file);
  await verifyChecksum(file, header);
  return header.tensors;
}

async function chooseWeights(folder: Folder): Promise<[string, (file: OpenFile) => Promise<FileTensors>]> {
  if (await folder.has(WEIGHTS_FILE)) return [WEIGHTS_FILE, readSafetensors];
  if (await folder.has(TORCH_FILE)) return [TORCH_FILE, readTorchTensors];
  throw new DragomanError(
    `${folder.name} has neither ${WEIGHTS_FILE} nor ${TORCH_FILE}. Get one of them, or save the weights as one file.`,
  );
}

/** The weights come last, so that a folder that fetches its files refuses a wrong model before the large download. */
export async function readMarianModel(folder: Folder, json: unknown, { onNotice }: OpenOptions): Promise<StoredModel> {
  const configFile = { path: pathOf(folder, CONFIG_FILE), json };
  const stated = fromMarianConfig(json, configFile.path);
  const generationFile = (await jsonIfThere(folder, GENERATION_FILE)) ?? configFile;
  const tokenizer = await readTokenizer(folder);
  const { search, startToken, ignored } = readGeneration(generationFile, configFile, tokenizer.subwords.target);
  const config = { ...stated, startToken };
  checkVocabulary(folder.name, config, tokenizer.subwords, REMEDY);

  const [name, readTensors] = await chooseWeights(folder);
  const weights = await usingFile(folder, name, REMEDY, async (file) =>
    matchTensors(file, await readTensors(file), config),
  );
  if (ignored.length > 0)
    onNotice?.(`Dragoman does not follow these in ${generationFile.path}: ${ignored.join(", ")}.`);
  return {
    ...tokenizer,
    name: folder.name,
    config: weights.config,
    search,
    precision: "float32",
    async readWeights(take) {
      const slots = streamFile(folder, name, REMEDY, (file) => readParts(file, weights));
      for await (const [slot, numbers] of slots) take(slot, numbers);
    },
  };
}
