/** Terms and their translations: in any form that a corpus may have, as TBX, as one JSON value, or as lines of `a = b`. */
import { DragomanError, messageOf } from "../base/errors.ts";
import type { TextFile } from "../files/lines.ts";
import { type CorpusOptions, openCorpus, type ReadingOptions, readPairs } from "./corpus.ts";
import { columnsOfHeader, listed } from "./header.ts";
import { statOf } from "./locate.ts";
import { normalPair, type Pair, type PairBatch } from "./pair.ts";
import { isTbx, readTbx } from "./tbx.ts";
import { Unsettled } from "./unsettled.ts";

const REMEDY =
  'Give a glossary two columns headed "source" and "target", or lines like dog = Hund, or JSON like {"dog": "Hund"}.';
const COMMENT = /^\s*(#|$)/;

interface GlossaryOptions extends CorpusOptions {
  /** A term with two translations gets the first, with a notice. */
  readonly isLenient?: boolean;
}

/** Several files add up. The glossary is frozen, which spares each translation a look for changes. */
export async function readGlossary(
  paths: readonly string[],
  { isLenient, ...options }: GlossaryOptions,
): Promise<Record<string, string>> {
  const glossary = new Map<string, { translation: string; path: string }>();
  for (const path of paths) {
    const { pairs, namesLanguages } = await readOneFile(path, options);
    const [alone, twice] = [new Set<string>(), new Set<string>()];
    for (const [term, translation] of pairs) {
      if (term === "" || translation === "") {
        // A table of many languages has gaps.
        if (!namesLanguages)
          throw new DragomanError(`${path}: "${term || translation}" stands alone. Give each term one translation.`);
        if (term !== "") alone.add(term);
        continue;
      }
      const earlier = glossary.get(term) ?? { translation, path };
      glossary.set(term, earlier);
      if (earlier.translation === translation) continue;
      twice.add(term);
      if (isLenient) continue;
      const files = earlier.path === path ? `${path} translates` : `${earlier.path} and ${path} translate`;
      throw new DragomanError(`${files} "${term}" as both "${earlier.translation}" and "${translation}". Keep one.`);
    }
    if (pairs.every(([term]) => term === "")) options.onNotice?.(`${path} has no terms in its source column.`);
    if (alone.size > 0) options.onNotice?.(`${path} has no translation for ${listed([...alone])}.`);
    if (twice.size > 0)
      options.onNotice?.(`${path} has a second translation for ${listed([...twice])}. The first is used.`);
  }
  return Object.freeze(Object.fromEntries(Array.from(glossary, ([term, { translation }]) => [term, translation])));
}

async function readOneFile(path: string, options: CorpusOptions): Promise<{ pairs: Pair[]; namesLanguages: boolean }> {
  const batches: PairBatch[] = [];
  try {
    for await (const batch of (await openCorpus(path, options, readTerms)).batches) batches.push(batch);
  } catch (error) {
    if (!(error instanceof Unsettled)) throw error;
    throw new DragomanError(
      (await statOf(path)) ? `${error.fault} ${REMEDY}` : `${path} does not exist. Check the path.`,
    );
  }
  return { pairs: batches.flatMap(({ pairs }) => pairs), namesLanguages: batches.some(({ languages }) => languages) };
}

/** Undefined if the file names none. Its faults are left for `readGlossary` to tell, and so is a pipe's only reading. */
export async function languagesOfGlossary(
  path: string,
  options: ReadingOptions,
): Promise<readonly string[] | undefined> {
  if (!(await statOf(path))?.isFile()) return undefined;
  try {
    for await (const { languages } of (await openCorpus(path, options, readTerms)).batches) {
      return languages && [languages.source, languages.target];
    }
  } catch (error) {
    if (!(error instanceof DragomanError)) throw error;
    if (error instanceof Unsettled) return error.languages;
  }
  return undefined;
}

async function* readTerms(file: TextFile, options: CorpusOptions): AsyncGenerator<PairBatch> {
  if (isTbx(file)) return yield* readTbx(file, options);
  if (/^\s*<(\?xml|!DOCTYPE|tmx)/i.test(file.start)) return yield* readPairs(file, options);
  let lines: string[] = [];
  for await (const batch of file.lines()) lines = lines.concat(batch);
  const json = await jsonOf(file.name, lines);
  const pairs = json ? mappedPairs(file.name, json, options) : equatedPairs(file.name, lines);
  if (pairs) return yield { pairs };
  async function* again(): AsyncGenerator<string[]> {
    if (!json) yield lines;
    else yield (Array.isArray(json) && typeof json[0] === "object" ? json : [json]).map((each) => JSON.stringify(each));
  }
  yield* readPairs({ ...file, lines: again }, json ? { ...options, format: "jsonl" } : options);
}

/** Undefined for JSON Lines, and for what is no JSON at all. */
async function jsonOf(name: string, lines: readonly string[]): Promise<object | undefined> {
  let text = lines.join("\n").trim();
  const isNamed = /\.jsonc?$/i.test(name);
  if (isNamed || /^([{[]|\/[/*])/.test(text)) text = (await import("jsonc-parser")).stripComments(text, " ").trim();
  if (text === "" || !(isNamed || /^(\{\s*["}]|\[\s*["[{\]])/.test(text))) return undefined;
  try {
    const json: unknown = JSON.parse(text);
    return typeof json === "object" && json !== null ? json : undefined;
  } catch (error) {
    if (/^.*[}\]] *\n\s*[{[]/.test(text)) return undefined;
    const cause = messageOf(error).replace(/[\s\p{Cc}]+/gu, " ");
    throw new DragomanError(`${name} is not valid JSON: ${cause}. Mend it, or make it a table.`);
  }
}

/** The entries of `{"dog": "Hund"}`. Undefined for records, as `{"en": "dog", "de": "Hund"}` is. */
function mappedPairs(name: string, json: object, { languages }: CorpusOptions): Pair[] | undefined {
  if (Array.isArray(json) || isRecord(json, languages)) return undefined;
  return Object.entries(json).map(([term, translation]) => {
    if (typeof translation === "string") return normalPair(term, translation);
    throw new DragomanError(`${name}: the translation of ${listed([term])} is not text. ${REMEDY}`);
  });
}

function isRecord(json: object, languages: CorpusOptions["languages"]): boolean {
  if ("translation" in json && typeof json.translation === "object") return true;
  try {
    const keys = Object.keys(json);
    const columns = columnsOfHeader("", keys, languages);
    return columns !== undefined && (keys.length === 2 || columns.languages !== undefined);
  } catch {
    return false; // "it" and "no" are words, too
  }
}

/** Spaces round the sign let a term hold another. A tab elsewhere than beside it makes the line a table's. */
function equation(line: string): Pair | undefined {
  const sign = /\s=>?\s/.exec(line) ?? /=>?/.exec(line);
  if (!sign) return undefined;
  const [term, translation] = [line.slice(0, sign.index), line.slice(sign.index + sign[0].length)].map((side) =>
    side.trim().replace(/^"([^"]*)"$/, "$1"),
  );
  return (term + translation).includes("\t") ? undefined : normalPair(term, translation);
}

/** Undefined unless most lines are equations. */
function equatedPairs(name: string, lines: readonly string[]): Pair[] | undefined {
  const matches = lines.map((line) => equation(line.trim()));
  const isEntry = (line: string, i: number): boolean => !COMMENT.test(line) || (/^\s*#\S/.test(line) && !!matches[i]);
  const entries = lines.flatMap((line, i) => (isEntry(line, i) ? [i] : []));
  if (/\.csv$/i.test(name) && lines.some((line) => /[,;]/.test(line))) return undefined;
  if (entries.filter((i) => matches[i]).length <= entries.length / 2) return undefined;
  return entries.map((i) => {
    if (matches[i]) return matches[i];
    throw new DragomanError(`${name}, line ${i + 1}: this line has no "=". Write it like dog = Hund.`);
  });
}
