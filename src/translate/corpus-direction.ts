/** The way in which a model and a corpus meet: which side is read as the source, and what the model is told. */
import * as z from "zod/mini";
import { type Corpus, type CorpusOptions, languagesOf, parseLanguages } from "../corpus/corpus.ts";
import { type ReadingOptions, readingOptionsSchema } from "../corpus/options.ts";
import { languageCalled } from "../languages/labels.ts";
import { bestMatch, type Languages, mayBeSame, standardCode } from "../languages/language.ts";
import type { TranslateOptions, Translator } from "./translator.ts";

export interface DirectionOptions extends ReadingOptions, Pick<TranslateOptions, "source" | "target"> {
  /** Such as "en-de". It also chooses the direction of a model that has several. By default, the model's languages, or the corpus's. */
  readonly pair?: string;
  /** Receives lines meant for a person: what was guessed about a file. */
  readonly onNotice?: (message: string) => void;
}

/** The keys that every call on a model and a corpus has, beside the languages. */
export const corpusCallShape = {
  ...readingOptionsSchema.shape,
  pair: z.optional(z.string({ error: 'must be two language codes, such as "en-de"' })),
  signal: z.optional(z.unknown()),
  onProgress: z.optional(z.unknown()),
  onNotice: z.optional(z.unknown()),
};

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

export async function directionFor(
  translator: Translator,
  corpus: Corpus,
  options: DirectionOptions,
): Promise<{ reading: CorpusOptions; told: Partial<Languages> }> {
  const { pair, format, encoding, columns, delimiter, onNotice } = options;
  const reading = { format, encoding, columns, delimiter };
  const languages =
    pair === undefined ? await languagesFor(translator, corpus, reading, options) : parseLanguages(pair);
  const steering = languages && steers(languages, translator) ? languages : undefined;
  const { source = steering?.source, target = steering?.target } = options;
  return { reading: { ...reading, languages, onNotice }, told: { source, target } };
}
