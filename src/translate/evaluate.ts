import { type Corpus, type Pair, parseLanguages, readPairs } from "../corpus/corpus.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import type { Tokenizer } from "../metrics/tokenizers.ts";
import { tokenizerFor } from "../metrics/tokenizers.ts";
import type { TranslateOptions, Translator } from "./translator.ts";

export interface EvaluateOptions extends Omit<TranslateOptions, "alternatives"> {
  /** Such as "en-de". By default, the model's languages. */
  readonly pair?: string;
  /** BLEU's tokenizer. By default, the one that suits the target language. */
  readonly tokenize?: Tokenizer;
}

/** Translates a corpus's source side and scores it against the target side. No pair is cleaned away. */
export async function evaluate(translator: Translator, corpus: Corpus, options: EvaluateOptions = {}): Promise<Scores> {
  const { pair, tokenize, ...translateOptions } = options;
  const languages = pair === undefined ? translator.languages : parseLanguages(pair);
  const batches: Pair[][] = [];
  for await (const batch of readPairs(corpus, languages)) batches.push(batch);
  const pairs = batches.flat();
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
