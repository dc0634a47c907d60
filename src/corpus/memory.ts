import type { Languages } from "../languages/language.ts";
import { TranslationMemory } from "../memory/memory.ts";
import { type Corpus, type CorpusOptions, openCorpus } from "./corpus.ts";
import { Untranslated } from "./unsettled.ts";

/** A memory of any corpora. Where two translate a string, the later wins. */
export async function readMemory(
  corpora: readonly Corpus[],
  languages: Languages,
  options: Omit<CorpusOptions, "languages" | "keepsCodes"> = {},
): Promise<TranslationMemory> {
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
