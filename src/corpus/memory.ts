import * as z from "zod/mini";
import { wrongArgument } from "../base/arguments.ts";
import { validated } from "../base/validate.ts";
import type { Languages } from "../languages/language.ts";
import { languageSchema } from "../languages/options.ts";
import { TranslationMemory } from "../memory/memory.ts";
import { type Corpus, type CorpusOptions, openCorpus } from "./corpus.ts";
import { readingOptionsSchema } from "./options.ts";
import { Untranslated } from "./unsettled.ts";

const languagesSchema = z.object({ source: languageSchema, target: languageSchema });
const optionsSchema = z.extend(readingOptionsSchema, { onNotice: z.optional(z.unknown()) });

/** A memory of any corpora. Where two translate a string, the later wins. */
export async function readMemory(
  corpora: readonly Corpus[],
  languages: Languages,
  options: Omit<CorpusOptions, "languages" | "keepsCodes"> = {},
): Promise<TranslationMemory> {
  if (!Array.isArray(corpora)) throw wrongArgument('readMemory() takes a list of files, as in ["old.tmx"]', corpora);
  validated(languagesSchema, languages, "The memory's languages");
  validated(optionsSchema, options, "Memory options");
  const memory = new TranslationMemory([], languages.target);
  for (const corpus of corpora) {
    try {
      const { batches } = await openCorpus(corpus, { ...options, languages, keepsCodes: true });
      for await (const { pairs } of batches) memory.add(pairs);
    } catch (error) {
      // A project's files start out empty.
      if (!(error instanceof Untranslated)) throw error;
      options.onNotice?.(`${error.fault} It adds nothing to the memory.`);
    }
  }
  return memory;
}
