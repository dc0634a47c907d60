import * as z from "zod/mini";
import { DragomanError } from "../base/errors.ts";
import { oneOf, positiveNumber, trueOrFalse, validated, wholeNumber } from "../base/validate.ts";
import { languageOptions } from "../languages/options.ts";
import type { SearchStyle } from "../search/beam.ts";
import type { Sampling } from "../search/sampler.ts";
import { searchSchema } from "../store/stored-model.ts";

export type Glossary = Readonly<Record<string, string>> | ReadonlyMap<string, string>;

/** How a text is translated. These are plain data, so they can go to a worker. */
export interface TextOptions {
  /** 1 is greedy search. By default the model's own, which is 4 for those trained here. */
  readonly beam?: number;
  /** The exponent of the length penalty; higher favours longer output. By default the model's own, or 0.6. */
  readonly alpha?: number;
  /** `paper` divides by ((5 + n) / 6)^alpha, and `power` by n^alpha. By default the model's own. */
  readonly lengthPenalty?: "paper" | "power";
  /** Under a `power`, ends a search once `beam` translations are complete. By default the model's own. */
  readonly earlyStopping?: boolean;
  /** Draws each token at random, in place of a search. The result depends only on the seed and the sentence. */
  readonly sample?: boolean;
  /** With `sample`: below 1, which is the default, the likelier tokens gain. */
  readonly temperature?: number;
  /** With `sample`: how many of the likeliest tokens may be drawn. By default 10; 0 for all, which is slower. */
  readonly topK?: number;
  /** With `sample`. By default 1. */
  readonly seed?: number;
  /** How many other translations to give at most. The best one does not depend on it. */
  readonly alternatives?: number;
  /** The most output tokens for a sentence. By default, the input's length + 50, or more for a multilingual model. */
  readonly maxLength?: number;
  /** With `false`, each text goes to the model, and its output comes back, as they stand. */
  readonly split?: boolean;
  /** `html` takes a fragment or a whole document, and gives HTML back. */
  readonly format?: "text" | "html";
  /** Terms that come through unchanged. */
  readonly doNotTranslate?: readonly string[];
  /** Terms, each with the translation that it must get. Freeze a large one, and no call need look for changes in it. */
  readonly glossary?: Glossary;
  /** Regular expressions for a project's own placeholders. What they match within a line comes through unchanged. */
  readonly protect?: readonly (string | RegExp)[];
  /** The text's language, such as "de". By default the model's own, or English if it reads several. */
  readonly source?: string;
  /** The language to write, such as "fr" or "pt-BR". A tag such as ">>fra<<" that starts the text comes first. */
  readonly target?: string;
  /** Gives the subwords and attention weights of each sentence. */
  readonly attention?: boolean;
}

/** Terms may be many, so they are checked once, on their way to the worker. */
const terms = z.optional(z.unknown());

export const textOptionsSchema = z.extend(z.partial(searchSchema), {
  sample: z.optional(trueOrFalse),
  temperature: z.optional(positiveNumber),
  topK: z.optional(wholeNumber(0, 1000)),
  seed: z.optional(wholeNumber(0, 2 ** 32 - 1)),
  alternatives: z.optional(wholeNumber(0, 100)),
  maxLength: z.optional(wholeNumber(1, 1_000_000)),
  split: z.optional(trueOrFalse),
  format: z.optional(oneOf("text", "html")),
  doNotTranslate: terms,
  glossary: terms,
  protect: z.optional(
    z
      .array(
        z.union([z.string().check(z.maxLength(1000)), z.instanceof(RegExp)], {
          error: "must be a regular expression of at most 1,000 characters",
        }),
        {
          error: "must be a list of at most 100 regular expressions",
        },
      )
      .check(z.maxLength(100)),
  ),
  ...languageOptions,
  attention: z.optional(trueOrFalse),
});

/** Undefined for a search. */
export const samplingOf = ({ sample, temperature = 1, topK = 10, seed = 1 }: TextOptions): Sampling | undefined =>
  sample ? { temperature, topK, seed } : undefined;

function checkSampling({ sample, temperature, topK, seed, beam = 1 }: TextOptions): void {
  if (sample && beam > 1) throw new DragomanError("Sampling uses no beam. Drop --beam or --sample.");
  if (!sample && (temperature ?? topK ?? seed) !== undefined) {
    throw new DragomanError("--temperature, --top-k and --seed are for sampling. Add --sample, or drop them.");
  }
}

/** Checks a call's options, and fills their gaps from the model's own search. */
export function completeOptions(options: TextOptions, own: SearchStyle): TextOptions & SearchStyle {
  validated(textOptionsSchema, options, "Translation options");
  checkSampling(options);
  const { beam = own.beam, alpha = own.alpha } = options;
  const { lengthPenalty = own.lengthPenalty, earlyStopping = own.earlyStopping } = options;
  return { ...options, beam, alpha, lengthPenalty, earlyStopping };
}
