/** The files that --glossary and --do-not-translate name. */
import { type CorpusOptions, readAllPairs } from "../corpus/corpus.ts";
import { DragomanError } from "../errors.ts";
import { readAllLines } from "../files/lines.ts";

/** A table of terms and their translations, in any form that a corpus may have. */
export async function readGlossary(path: string, options: CorpusOptions): Promise<Record<string, string>> {
  const glossary = new Map<string, string>();
  for (const [term, translation] of await readAllPairs(path, options)) {
    const isHeader = glossary.size === 0 && /^(terms?|words?)$/i.test(term) && /^translations?$/i.test(translation);
    if (isHeader) continue;
    if (term === "" || translation === "") {
      throw new DragomanError(`${path}: "${term || translation}" stands alone. Give each term one translation.`);
    }
    const earlier = glossary.get(term) ?? translation;
    if (earlier !== translation) {
      throw new DragomanError(`${path} translates "${term}" as both "${earlier}" and "${translation}". Keep one.`);
    }
    glossary.set(term, translation);
  }
  return Object.fromEntries(glossary);
}

/** One term a line. */
export async function readTerms(path: string, encoding?: string): Promise<string[]> {
  return (await readAllLines(path, encoding)).map((line) => line.trim()).filter((term) => term !== "");
}
