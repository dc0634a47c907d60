import * as z from "zod";
import { type Corpus, parseLanguages, readAllPairs } from "../corpus/corpus.ts";
import { type ReadingOptions, readingOptionsSchema } from "../corpus/options.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import { TOKENIZERS, type Tokenizer, tokenizerFor } from "../metrics/tokenizers.ts";
import { oneOf, validated } from "../validate.ts";
import { codeIn } from "./language-tag.ts";
import { textOptionsSchema } from "./options.ts";
import type { TranslateOptions, Translator } from "./translator.ts";

export interface EvaluateOptions
  extends Omit<TranslateOptions, "alternatives" | "attention" | "format">,
    ReadingOptions {
  /** Such as "en-de". By default, the model's languages. */
  readonly pair?: string;
  /** BLEU's tokenizer. By default, the one that suits the target language. */
  readonly tokenize?: Tokenizer;
}

const optionsSchema = textOptionsSchema.omit({ alternatives: true, attention: true, format: true }).extend({
  ...readingOptionsSchema.shape,
  pair: z.string({ error: 'must be two language codes, such as "en-de"' }).optional(),
  tokenize: oneOf(...TOKENIZERS).optional(),
  signal: z.unknown().optional(),
  onProgress: z.unknown().optional(),
});

/** Translates a corpus's source side and scores it against the target side. No pair is cleaned away. */
export async function evaluate(translator: Translator, corpus: Corpus, options: EvaluateOptions = {}): Promise<Scores> {
  validated(optionsSchema, options, "Evaluation options");
  const { pair, tokenize, format, encoding, columns, delimiter, ...translateOptions } = options;
  const languages = pair === undefined ? translator.languages : parseLanguages(pair);
  const pairs = await readAllPairs(corpus, { format, encoding, columns, delimiter, languages });
  const translations = await translator.translate(
    pairs.map(([source]) => source),
    translateOptions,
  );
  const target = options.target === undefined ? languages?.target : codeIn(options.target);
  const hypotheses = translations.map(({ text }) => text);
  return scoresOf(
    hypotheses,
    pairs.map(([, reference]) => reference),
    { tokenize: tokenize ?? tokenizerFor(target) },
  );
}
