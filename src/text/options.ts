import * as z from "zod/mini";
import { oneOf, trueOrFalse, validated, wholeNumber } from "../base/validate.ts";
import { languageOptions } from "../languages/options.ts";
import type { SearchStyle } from "../search/beam.ts";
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

/** Checks a call's options, and fills their gaps from the model's own search. */
export function completeOptions(options: TextOptions, own: SearchStyle): TextOptions & SearchStyle {
  validated(textOptionsSchema, options, "Translation options");
  const { beam = own.beam, alpha = own.alpha } = options;
  const { lengthPenalty = own.lengthPenalty, earlyStopping = own.earlyStopping } = options;
  return { ...options, beam, alpha, lengthPenalty, earlyStopping };
}
