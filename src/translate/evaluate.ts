import * as z from "zod/mini";
import { checkTranslator } from "../base/arguments.ts";
import { oneOf, trueOrFalse, validated } from "../base/validate.ts";
import { type Corpus, filesOfCorpus, readAllPairs } from "../corpus/corpus.ts";
import { checkOutputs, type Write, writeOutput } from "../files/output.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import { type SentenceScores, sentenceScores } from "../metrics/sentences.ts";
import { TOKENIZERS, type Tokenizer, tokenizerFor } from "../metrics/tokenizers.ts";
import { textOptionsSchema } from "../text/options.ts";
import { corpusCallShape, type DirectionOptions, directionFor } from "./corpus-direction.ts";
import type { TranslateOptions, Translator } from "./translator.ts";

export interface EvaluateOptions
  extends Omit<TranslateOptions, "alternatives" | "attention" | "format">,
    DirectionOptions {
  /** BLEU's tokenizer. By default, the one that suits the target language. */
  readonly tokenize?: Tokenizer;
  /** A file for the translations, one on each line. */
  readonly out?: string;
  /** Gives each pair's translation and scores too. */
  readonly sentences?: boolean;
}

export interface EvaluatedSentence extends SentenceScores {
  readonly source: string;
  readonly reference: string;
  readonly hypothesis: string;
  /** The translation's own, which knows nothing of the reference. */
  readonly confidence: number;
}

export interface Evaluation extends Scores {
  /** In the corpus's order, if they were asked for. */
  readonly sentences?: readonly EvaluatedSentence[];
}

const optionsSchema = z.extend(z.omit(textOptionsSchema, { alternatives: true, attention: true, format: true }), {
  ...corpusCallShape,
  tokenize: z.optional(oneOf(...TOKENIZERS)),
  out: z.optional(z.string({ error: "must be the path of a file" }).check(z.minLength(1))),
  sentences: z.optional(trueOrFalse),
});

/** Translates a corpus's source side and scores it against the target side. No pair is cleaned away. */
export async function evaluate(
  translator: Translator,
  corpus: Corpus,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  checkTranslator(translator, "translate", "evaluate()");
  validated(optionsSchema, options, "Evaluation options");
  const { pair, tokenize, out, sentences, format, encoding, columns, delimiter, onNotice, ...search } = options;
  const { reading, told } = await directionFor(translator, corpus, options);
  const pairs = await readAllPairs(corpus, reading);
  const [sources, references] = [pairs.map(([source]) => source), pairs.map(([, reference]) => reference)];

  let translations: readonly { text: string; confidence: number }[] = [];
  async function translate(write?: Write): Promise<void> {
    translations = await translator.translate(sources, { ...search, ...told });
    // A cell of a table may hold line breaks.
    await write?.(translations.map(({ text }) => `${text.replace(/[\r\n]+/g, " ")}\n`).join(""));
  }
  if (out === undefined) await translate();
  else {
    await checkOutputs([out], await filesOfCorpus(corpus, reading));
    // The file is opened first, so that a wrong path costs no work.
    await writeOutput(out, translate, `.${process.pid}`);
  }

  const hypotheses = translations.map(({ text }) => text);
  const metric = { tokenize: tokenize ?? tokenizerFor(told.target ?? reading.languages?.target) };
  const scores = scoresOf(hypotheses, references, metric);
  if (!sentences) return scores;
  const each = sentenceScores(hypotheses, references, metric).map((own, i) => ({
    ...{ source: sources[i], reference: references[i], hypothesis: hypotheses[i] },
    ...{ ...own, confidence: translations[i].confidence },
  }));
  return { ...scores, sentences: each };
}
