/** How a Marian model's makers search with it. */
import * as z from "zod";
import { DragomanError } from "../../errors.ts";
import { fieldOf } from "../../files/contents.ts";
import type { SearchStyle } from "../../search/beam.ts";
import type { Subwords } from "../../subwords/subwords.ts";
import { validated, wholeNumber } from "../../validate.ts";
import { searchSchema } from "../stored-model.ts";

export const GENERATION_FILE = "generation_config.json";

const token = wholeNumber(0, 999_999);

const generationSchema = z.object({
  decoder_start_token_id: token.nullish(),
  eos_token_id: z.union([token, z.array(token)]).nullish(),
  num_beams: searchSchema.shape.beam.nullish(),
  length_penalty: searchSchema.shape.alpha.nullish(),
  bad_words_ids: z.array(z.array(token)).nullish(),
});

/** Settings that Dragoman does not follow, with the values at which they do nothing. */
const IDLE_VALUES = {
  do_sample: false,
  early_stopping: false,
  repetition_penalty: 1,
  no_repeat_ngram_size: 0,
  min_length: 0,
  num_beam_groups: 1,
  forced_bos_token_id: null,
  suppress_tokens: null,
};

interface Generation {
  readonly search: SearchStyle;
  readonly startToken: number;
  /** The keys of settings that would change the output of transformers, and do not change Dragoman's. */
  readonly ignored: readonly string[];
}

export interface JsonFile {
  readonly path: string;
  readonly json: unknown;
}

/** `settings` is generation_config.json, or config.json in a folder from before there was such a file. */
export function readGeneration(settings: JsonFile, config: JsonFile, target: Subwords): Generation {
  const [given, fallback] = [settings, config].map(({ json, path }) => validated(generationSchema, json, path));
  const startToken = given.decoder_start_token_id ?? fallback.decoder_start_token_id;
  if (typeof startToken !== "number") throw new DragomanError(`${config.path}: "decoder_start_token_id" is missing.`);
  const endTokens = [given.eos_token_id ?? fallback.eos_token_id ?? target.endToken].flat();
  if (!endTokens.includes(target.endToken)) {
    throw new DragomanError(
      `${settings.path} gives the end token the id ${endTokens[0]}, but the vocabulary gives it ${target.endToken}. ` +
        "Take all of the model's files from one source.",
    );
  }

  const ignored = Object.entries(IDLE_VALUES)
    .filter(([key, idle]) => (fieldOf(settings.json, key) ?? idle) !== idle)
    .map(([key]) => key);
  const banned = new Set(target.bannedTokens);
  if (given.bad_words_ids?.some((words) => !words.some((word) => banned.has(word)))) ignored.push("bad_words_ids");
  const search = { beam: given.num_beams ?? 1, alpha: given.length_penalty ?? 1, lengthPenalty: "power" } as const;
  return { search, startToken, ignored };
}
