import type { Languages } from "../languages/language.ts";
import { TranslationMemory } from "../memory/memory.ts";
import { type Corpus, type CorpusOptions, openCorpus } from "./corpus.ts";

/** A memory of any corpora. Where two translate a string, the later wins. */
export async function readMemory(
  corpora: readonly Corpus[],
  languages: Languages,
  options: Omit<CorpusOptions, "languages"> = {},
): Promise<TranslationMemory> {
  const memory = new TranslationMemory([], languages.target);
  for (const corpus of corpora) {
    for await (const { pairs } of (await openCorpus(corpus, { ...options, languages })).batches) memory.add(pairs);
  }
  return memory;
}
