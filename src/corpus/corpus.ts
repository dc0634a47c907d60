import { stat } from "node:fs/promises";
import { DragomanError } from "../errors.ts";
import type { Languages } from "./languages.ts";
import { locateCorpus } from "./locate.ts";
import type { ReadingOptions } from "./options.ts";
import { normalPair, type Pair } from "./pair.ts";
import { readParallel } from "./parallel.ts";
import { readTsv, tsvLanguages } from "./tsv.ts";

export { type Languages, parseLanguages } from "./languages.ts";
export { corpusOptionsSchema, type ReadingOptions } from "./options.ts";
export type { Pair };

export interface CorpusOptions extends ReadingOptions {
  readonly languages?: Languages;
}

/** A file's path, the stem of two parallel files, or pairs in memory. */
export type Corpus = string | readonly Pair[];

/** What messages call a corpus. */
export function corpusName(corpus: Corpus): string {
  return typeof corpus === "string" ? corpus : "The list of pairs";
}

/**
 * Streams a corpus's pairs in order, NFC-normalised and trimmed but not cleaned. Unequal line counts and a cut-off
 * file show only at the end, so nothing should be taken as whole before then.
 */
export async function* readPairs(corpus: Corpus, languages?: Languages): AsyncGenerator<Pair[]> {
  let empty = true;
  for await (const pairs of await batchesOf(corpus, languages)) {
    if (pairs.length === 0) continue;
    empty = false;
    yield pairs;
  }
  if (empty) throw new DragomanError(`${corpusName(corpus)} is empty. Give a corpus with at least one sentence pair.`);
}

/** The languages that the corpus itself states, source first. The names of parallel files state no direction. */
export async function languagesOf(corpus: Corpus, _options: ReadingOptions = {}): Promise<Languages | undefined> {
  if (typeof corpus !== "string") return undefined;
  // A pipe can be read only once, and that is left to readPairs.
  const file = await stat(corpus).catch(() => undefined);
  return file?.isFile() ? tsvLanguages(corpus) : undefined;
}

async function batchesOf(corpus: Corpus, languages?: Languages): Promise<AsyncIterable<Pair[]> | Pair[][]> {
  if (typeof corpus !== "string") return [checkedPairs(corpus)];
  const files = await locateCorpus(corpus, languages);
  return files.format === "tsv" ? readTsv(files.path, languages) : readParallel(files.source, files.target);
}

/** Callers in plain JavaScript, and parsed JSON, can hand over anything. */
function checkedPairs(corpus: unknown): Pair[] {
  const example = '["Good night.", "Gute Nacht."]';
  if (!Array.isArray(corpus)) throw new DragomanError(`A corpus must be a path or a list of pairs like ${example}.`);
  return Array.from(corpus, (pair: unknown, index) => {
    if (Array.isArray(pair) && pair.length === 2 && typeof pair[0] === "string" && typeof pair[1] === "string") {
      return normalPair(pair[0], pair[1]);
    }
    throw new DragomanError(`The pair at index ${index} is not two strings. Write each pair like ${example}.`);
  });
}
