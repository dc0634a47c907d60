import { resolve } from "node:path";
import { DragomanError } from "../base/errors.ts";
import { nameOf, type Source } from "../files/bytes.ts";
import { openText, type TextFile } from "../files/lines.ts";
import type { Languages } from "../languages/language.ts";
import { readJsonLines } from "./jsonl.ts";
import { localeFilesOf } from "./locale-names.ts";
import { locateCorpus, statOf } from "./locate.ts";
import type { CorpusOptions, ReadingOptions } from "./options.ts";
import { normalPair, type Pair, type PairBatch } from "./pair.ts";
import { readParallel } from "./parallel.ts";
import { readSgml } from "./sgml.ts";
import { readTable } from "./table.ts";
import { readTmx } from "./tmx.ts";
import { Unsettled } from "./unsettled.ts";

export type { Languages } from "../languages/language.ts";
export { parseLanguages } from "../languages/pair.ts";
export { corpusOptionsSchema } from "./options.ts";
export type { CorpusOptions, Pair, ReadingOptions };

/** The path of a file or a zip, the stem of two parallel files, a locale file's name with `{lang}`, or pairs in memory. */
export type Corpus = string | readonly Pair[];

const PAIRS_IN_A_BATCH = 1000;
/** The locale files that hold both languages, by their endings. */
const BILINGUAL: Record<string, string> = { po: "po", pot: "po", xlf: "xliff", xliff: "xliff", xcstrings: "xcstrings" };

/** What messages call a corpus. */
export function corpusName(corpus: Corpus): string {
  return typeof corpus === "string" ? corpus : "The list of pairs";
}

/** A list of paths and of lists of pairs is several corpora, but a list of pairs is one. */
export function corporaOf(given: Corpus | readonly Corpus[]): readonly Corpus[] {
  const isCorpus = (entry: unknown): boolean =>
    typeof entry === "string" || (Array.isArray(entry) && Array.isArray(entry[0]));
  const areSeveral = (list: unknown): list is readonly Corpus[] =>
    Array.isArray(list) && list.length > 0 && list.every(isCorpus);
  return areSeveral(given) ? given : [given];
}

/** Reads a file that holds both languages. */
export type FileReader = (file: TextFile, options: CorpusOptions) => AsyncIterable<PairBatch>;

interface OpenCorpus {
  /** Of two parallel files: the same whichever of their names is given. */
  identity?: string;
  /**
   * The pairs in order, NFC-normalised and trimmed but not cleaned. Unequal line counts and a cut-off file show only
   * at the end, so nothing should be taken as whole before then.
   */
  batches: AsyncGenerator<PairBatch>;
}

/** Finds a corpus's files. None is read until `batches` is. */
export async function openCorpus(
  corpus: Corpus,
  options: CorpusOptions,
  read: FileReader = readPairs,
): Promise<OpenCorpus> {
  const open = (batches: AsyncIterable<PairBatch>, identity?: string): OpenCorpus => ({
    identity,
    batches: refusingEmpty(corpusName(corpus), batches),
  });
  if (typeof corpus !== "string") return open(readList(corpus));
  // A glossary, which has a reader of its own, may be one JSON object too.
  const locales = read === readPairs && !options.format ? await localeFilesOf(corpus, options.languages) : undefined;
  if (locales?.length === 2) {
    const { readLocalePair } = await import("./locale-files.ts");
    return open(readLocalePair(locales, options.languages as Languages, options), resolve(locales[1]));
  }
  const files = await locateCorpus(locales?.[0] ?? corpus, options);
  if ("file" in files) return open(readFile(files.file, options, read));
  const { sides, isSgml, languages } = files;
  async function* batches(): AsyncGenerator<PairBatch> {
    for await (const pairs of (isSgml ? readSgml : readParallel)(sides, options)) yield { pairs, languages };
  }
  return open(batches(), resolve(nameOf(sides[0])));
}

/** The paths that reading a corpus may open. */
export async function filesOfCorpus(corpus: Corpus, options: CorpusOptions): Promise<string[]> {
  if (typeof corpus !== "string") return [];
  const locales = options.format ? undefined : await localeFilesOf(corpus, options.languages);
  if (locales?.length === 2) return [...locales];
  const files = await locateCorpus(locales?.[0] ?? corpus, { ...options, onNotice: undefined });
  return [corpus, ...("file" in files ? [files.file] : files.sides).map(nameOf)];
}

/** Every pair of a small corpus, such as a test set, with nothing cleaned away. */
export async function readAllPairs(corpus: Corpus, options: CorpusOptions, read?: FileReader): Promise<Pair[]> {
  const batches: Pair[][] = [];
  for await (const { pairs } of (await openCorpus(corpus, options, read)).batches) batches.push(pairs);
  return batches.flat();
}

/** The languages that the corpus itself states, source first. The names of parallel files state no direction. */
export async function languagesOf(corpus: Corpus, options: ReadingOptions = {}): Promise<Languages | undefined> {
  if (typeof corpus !== "string" || (await isPipe(corpus))) return undefined;
  for await (const { languages } of (await openCorpus(corpus, options)).batches) return languages;
  return undefined;
}

/** A pipe can be read only once, and that is left to whoever wants its pairs. */
export async function isPipe(path: string): Promise<boolean> {
  const found = await statOf(path);
  return found !== undefined && !found.isFile() && !found.isDirectory();
}

async function* refusingEmpty(name: string, batches: AsyncIterable<PairBatch>): AsyncGenerator<PairBatch> {
  let empty = true;
  for await (const batch of batches) {
    if (batch.pairs.length === 0) continue;
    empty = false;
    yield batch;
  }
  if (empty) throw new Unsettled(`${name} is empty.`, "Give a corpus with at least one sentence pair.");
}

async function* readFile(source: Source, options: CorpusOptions, read: FileReader): AsyncGenerator<PairBatch> {
  if (options.format === "parallel" || options.format === "sgml") {
    throw new DragomanError(
      `--format ${options.format} needs a file for each language, but ${nameOf(source)} is not named for one. ` +
        "Name the two like train.en and train.de, or like test-src.en.sgm and test-ref.de.sgm.",
    );
  }
  const bilingual = options.format ?? BILINGUAL[/\.(\w+)(\.gz)?$/.exec(nameOf(source).toLowerCase())?.[1] ?? ""];
  if (bilingual === "po" || bilingual === "xliff" || bilingual === "xcstrings") {
    return yield* (await import("./locale-files.ts")).readBilingual(source, bilingual, options);
  }
  yield* read(await openText(source, options), options);
}

export const readPairs: FileReader = (file, options) => {
  const format = options.format ?? formatOf(file);
  return (format === "tmx" ? readTmx : format === "jsonl" ? readJsonLines : readTable)(file, options);
};

/** By the file's ending if that tells, otherwise by its first characters. A table is left undefined. */
function formatOf({ name, start }: TextFile): "tmx" | "jsonl" | undefined {
  if (/\.(tmx|xml)(\.gz)?$/i.test(name) || /^\s*<(\?xml|!DOCTYPE|tmx|html)\b/i.test(start)) return "tmx";
  if (/\.(jsonl?|ndjson)(\.gz)?$/i.test(name)) return "jsonl";
  return !/\.[tc]sv(\.gz)?$/i.test(name) && /^\s*(\{\s*"[^"\n]*"\s*:|\[\s*")/.test(start) ? "jsonl" : undefined;
}

/** Callers in plain JavaScript, and parsed JSON, can hand over anything. */
async function* readList(corpus: unknown): AsyncGenerator<PairBatch> {
  const example = '["Good night.", "Gute Nacht."]';
  if (!Array.isArray(corpus)) throw new DragomanError(`A corpus must be a path or a list of pairs like ${example}.`);
  for (let start = 0; start < corpus.length; start += PAIRS_IN_A_BATCH) {
    const pairs = Array.from(corpus.slice(start, start + PAIRS_IN_A_BATCH), (pair: unknown, index) => {
      if (Array.isArray(pair) && pair.length === 2 && typeof pair[0] === "string" && typeof pair[1] === "string") {
        return normalPair(pair[0], pair[1]);
      }
      throw new DragomanError(`The pair at index ${start + index} is not two strings. Write each like ${example}.`);
    });
    yield { pairs };
  }
}
