/** How a published model's makers search with it. */
import * as z from "zod/mini";
import { DragomanError } from "../../base/errors.ts";
import { trueOrFalse, validated, wholeNumber } from "../../base/validate.ts";
import { fieldOf } from "../../files/contents.ts";
import type { SearchStyle } from "../../search/beam.ts";
import { type Folder, pathOf, readJsonIn } from "../folder.ts";
import { CONFIG_FILE, searchSchema } from "../stored-model.ts";
import type { Family } from "./family.ts";
import { REMEDY } from "./shards.ts";
import type { Tokenizer } from "./tokenizers/read.ts";

export const GENERATION_FILE = "generation_config.json";

const token = wholeNumber(0, 999_999);

const generationSchema = z.object({
  decoder_start_token_id: z.nullish(token),
  eos_token_id: z.nullish(z.union([token, z.array(token)])),
  num_beams: z.nullish(searchSchema.shape.beam),
  length_penalty: z.nullish(searchSchema.shape.alpha),
  early_stopping: z.nullish(z.union([trueOrFalse, z.literal("never")])),
  forced_bos_token_id: z.nullish(token),
  bad_words_ids: z.nullish(z.array(z.array(token))),
});

/** Settings that Dragoman does not follow, with the values at which they do nothing. */
const IDLE_VALUES = {
  do_sample: false,
  repetition_penalty: 1,
  no_repeat_ngram_size: 0,
  min_length: 0,
  num_beam_groups: 1,
  suppress_tokens: null,
};

interface Generation {
  readonly search: SearchStyle;
  readonly startToken: number;
  /** The language token that its makers force, as in a model that was tuned for one target. */
  readonly forcedTag?: string;
  /** Names the settings that would change the output of transformers, and do not change Dragoman's. */
  readonly notice?: string;
}

/** NLLB and MADLAD name no beam, and get the paper's where transformers would search greedily. */
const USUAL_BEAM = 4;

/** T5 keeps its search with each of its tasks. */
function taskOf(config: unknown): unknown {
  const tasks = Object.entries(fieldOf(config, "task_specific_params") ?? {});
  return tasks.find(([name]) => name.startsWith("translation"))?.[1] ?? {};
}

/** `config` is config.json, which has the settings in a folder from before there was a file for them. */
export async function readGeneration(
  folder: Folder,
  config: unknown,
  { usualStartToken }: Family,
  { subwords: { target }, steering }: Tokenizer,
): Promise<Generation> {
  const configPath = pathOf(folder, CONFIG_FILE);
  const [path, json] = (await folder.has(GENERATION_FILE))
    ? [pathOf(folder, GENERATION_FILE), await readJsonIn(folder, GENERATION_FILE, REMEDY)]
    : [configPath, config];
  const given = validated(generationSchema, json, path);
  const [fallback, task] = [config, taskOf(config)].map((each) => validated(generationSchema, each, configPath));
  const startToken = given.decoder_start_token_id ?? fallback.decoder_start_token_id ?? usualStartToken;
  if (startToken === undefined) {
    throw new DragomanError(
      `${configPath}: "decoder_start_token_id" is missing. Add it: in OPUS-MT it is the id that vocab.json gives <pad>.`,
    );
  }
  const endTokens = [given.eos_token_id ?? fallback.eos_token_id ?? target.endToken].flat();
  if (!endTokens.includes(target.endToken)) {
    throw new DragomanError(
      `${path} gives the end token the id ${endTokens[0]}, but the vocabulary gives it ${target.endToken}. ` +
        "Take all of the model's files from one source.",
    );
  }

  const ignored = Object.entries(IDLE_VALUES)
    .filter(([key, idle]) => (fieldOf(json, key) ?? idle) !== idle)
    .map(([key]) => key);
  const forced = given.forced_bos_token_id ?? target.beginToken;
  const tags =
    steering?.by === "language-tokens" && forced !== undefined && forced < target.size ? [target.piece(forced)] : [];
  const forcedTag = tags.find((tag) => target.languageTags?.includes(tag));
  if (forced !== target.beginToken && !forcedTag) ignored.push("forced_bos_token_id");
  const banned = new Set(target.bannedTokens);
  if (given.bad_words_ids?.some((words) => !words.some((word) => banned.has(word)))) ignored.push("bad_words_ids");
  const search: SearchStyle = {
    beam: given.num_beams ?? task.num_beams ?? (steering ? USUAL_BEAM : 1),
    alpha: given.length_penalty ?? task.length_penalty ?? 1,
    lengthPenalty: "power",
    ...((given.early_stopping ?? task.early_stopping) === true && { earlyStopping: true }),
  };
  const notice = ignored.length > 0 ? `Dragoman does not follow these in ${path}: ${ignored.join(", ")}.` : undefined;
  return { search, startToken, forcedTag, notice };
}
