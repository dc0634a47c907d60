import * as z from "zod/mini";
import { checkTranslator } from "../base/arguments.ts";
import { oneOf, validated } from "../base/validate.ts";
import { type Corpus, languagesOf, parseLanguages, readAllPairs } from "../corpus/corpus.ts";
import { type ReadingOptions, readingOptionsSchema } from "../corpus/options.ts";
import { languageCalled } from "../languages/labels.ts";
import { bestMatch, type Languages, mayBeSame, standardCode } from "../languages/language.ts";
import { type Scores, scoresOf } from "../metrics/scores.ts";
import { TOKENIZERS, type Tokenizer, tokenizerFor } from "../metrics/tokenizers.ts";
import { textOptionsSchema } from "../text/options.ts";
import type { TranslateOptions, Translator } from "./translator.ts";

export interface EvaluateOptions
  extends Omit<TranslateOptions, "alternatives" | "attention" | "format">,
    ReadingOptions {
  /** Such as "en-de". It also chooses the direction of a model that has several. By default, the model's languages, or the corpus's. */
  readonly pair?: string;
  /** BLEU's tokenizer. By default, the one that suits the target language. */
  readonly tokenize?: Tokenizer;
  /** Receives lines meant for a person: what was guessed about a file. */
  readonly onNotice?: (message: string) => void;
}

const optionsSchema = z.extend(z.omit(textOptionsSchema, { alternatives: true, attention: true, format: true }), {
  ...readingOptionsSchema.shape,
  pair: z.optional(z.string({ error: 'must be two language codes, such as "en-de"' })),
  tokenize: z.optional(oneOf(...TOKENIZERS)),
  signal: z.optional(z.unknown()),
  onProgress: z.optional(z.unknown()),
  onNotice: z.optional(z.unknown()),
});

/** A corpus's codes may be mere labels, as in src-tgt, or an OPUS-MT group's. A model of one direction needs none. */
function steers({ target }: Languages, { targets }: Translator): boolean {
  if (targets.length <= 1) return false;
  return bestMatch(target, targets) !== undefined || (target !== "mul" && languageCalled(target) !== undefined);
}

/** The direction to read a corpus in, where no pair is given. */
async function languagesFor(
  { languages: own, targets }: Translator,
  corpus: Corpus,
  reading: ReadingOptions,
  { source, target }: Partial<Languages>,
): Promise<Languages | undefined> {
  if (targets.length <= 1) return own;
  if (target !== undefined)
    return { source: standardCode(source ?? own?.source ?? "en"), target: standardCode(target) };
  const stated = await languagesOf(corpus, reading).catch((error: unknown) => {
    if (!own) throw error;
  });
  if (!stated) return own;
  // A file's own order of languages may be merely alphabetical.
  const reads = source ?? own?.source ?? (bestMatch(stated.target, targets) ? undefined : stated.target);
  return reads && mayBeSame(reads, stated.target) ? { source: stated.target, target: stated.source } : stated;
}

/** Translates a corpus's source side and scores it against the target side. No pair is cleaned away. */
export async function evaluate(translator: Translator, corpus: Corpus, options: EvaluateOptions = {}): Promise<Scores> {
  checkTranslator(translator, "translate", "evaluate()");
  validated(optionsSchema, options, "Evaluation options");
  const { pair, tokenize, format, encoding, columns, delimiter, onNotice, ...translateOptions } = options;
  const reading = { format, encoding, columns, delimiter };
  const languages =
    pair === undefined ? await languagesFor(translator, corpus, reading, options) : parseLanguages(pair);
  const pairs = await readAllPairs(corpus, { ...reading, languages, onNotice });
  const steering = languages && steers(languages, translator) ? languages : undefined;
  const { source = steering?.source, target = steering?.target } = options;
  const translations = await translator.translate(
    pairs.map(([text]) => text),
    { ...translateOptions, source, target },
  );
  const hypotheses = translations.map(({ text }) => text);
  return scoresOf(
    hypotheses,
    pairs.map(([, reference]) => reference),
    { tokenize: tokenize ?? tokenizerFor(target ?? languages?.target) },
  );
}
