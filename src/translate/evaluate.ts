import { type Corpus, parseLanguages, readAllPairs } from "../corpus/corpus.ts";
import { type ReadingOptions, readingOptionsSchema } from "../corpus/options.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import type { Tokenizer } from "../metrics/tokenizers.ts";
import { tokenizerFor } from "../metrics/tokenizers.ts";
import { validated } from "../validate.ts";
import type { TranslateOptions, Translator } from "./translator.ts";

export interface EvaluateOptions extends Omit<TranslateOptions, "alternatives" | "format">, ReadingOptions {
  /** Such as "en-de". By default, the model's languages. */
  readonly pair?: string;
  /** BLEU's tokenizer. By default, the one that suits the target language. */
  readonly tokenize?: Tokenizer;
}

/** Translates a corpus's source side and scores it against the target side. No pair is cleaned away. */
export async function evaluate(translator: Translator, corpus: Corpus, options: EvaluateOptions = {}): Promise<Scores> {
  const { pair, tokenize, format, encoding, columns, delimiter, ...translateOptions } = options;
  const reading = validated(readingOptionsSchema, { format, encoding, columns, delimiter }, "Evaluation options");
  const languages = pair === undefined ? translator.languages : parseLanguages(pair);
  const pairs = await readAllPairs(corpus, { ...reading, languages });
  const translations = await translator.translate(
    pairs.map(([source]) => source),
    translateOptions,
  );
  const hypotheses = translations.map(({ text }) => text);
  return scoresOf(
    hypotheses,
    pairs.map(([, target]) => target),
    { tokenize: tokenize ?? tokenizerFor(languages?.target) },
  );
}
