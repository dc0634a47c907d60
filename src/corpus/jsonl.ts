/** JSON Lines: `{"translation": {"de": "...", "en": "..."}}` as on Hugging Face, flat objects, or lists of two. */
import { DragomanError } from "../base/errors.ts";
import type { TextFile } from "../files/lines.ts";
import { type Columns, columnsGiven, columnsOfHeader, listed } from "./header.ts";
import { withOpening } from "./opening.ts";
import type { CorpusOptions } from "./options.ts";
import { normalPair, type PairBatch } from "./pair.ts";
import { Unsettled } from "./unsettled.ts";

type JsonObject = Record<string, unknown>;
/** A key, or an object's key and a key inside it. */
type Path = readonly [string] | readonly [string, string];

const MOST_KEYS = 1000;
/** Each list or object costs a hundred times the memory of its bracket. */
const MOST_BRACKETS = 100_000;

const isObject = (value: unknown): value is JsonObject => typeof value === "object" && value !== null;

export function readJsonLines(file: TextFile, options: CorpusOptions): AsyncGenerator<PairBatch> {
  const { name } = file;
  async function* read(opening: string[], batches: AsyncIterable<string[]>): AsyncGenerator<PairBatch> {
    const records = opening.flatMap((text, index) => recordsOf(text, name, index + 1));
    if (records.length === 0) return;
    const paths = pathsOf(records);
    const { source, target, languages } = chooseKeys(name, paths, options);
    let line = 0;
    const pairsOf = (text: string) =>
      recordsOf(text, name, ++line).map((record) =>
        normalPair(textAt(record, paths[source], name, line), textAt(record, paths[target], name, line)),
      );
    for await (const lines of batches) yield { pairs: lines.flatMap(pairsOf), languages };
  }
  return withOpening(file.lines(), (line) => line.length, read);
}

/** A line's record, or none for a blank line. */
function recordsOf(text: string, name: string, line: number): JsonObject[] {
  if (text.trim() === "") return [];
  const isHuge = text.length > MOST_BRACKETS && text.split(/[[{]/, MOST_BRACKETS + 2).length > MOST_BRACKETS + 1;
  const record = isHuge ? null : parsed(text.trim());
  if (isObject(record) && !(Array.isArray(record) && isObject(record[0]))) return [record];
  const isBroken = record === undefined && text.trim() !== "[";
  const cause = isBroken ? "is cut off, or is not JSON" : "is not one record of a sentence pair";
  throw new DragomanError(
    `${name}, line ${line}: this line ${cause}. ` +
      'Write one whole object on each line, as in {"en": "Yes.", "de": "Ja."}, with no list round them.',
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Where these records hold text, in the order of first sight. */
function pathsOf(records: readonly JsonObject[]): Path[] {
  const paths = new Map<string, Path>();
  const keysOf = (object: JsonObject): string[] =>
    Object.keys(Array.isArray(object) ? object.slice(0, MOST_KEYS) : object).slice(0, MOST_KEYS);
  const note = (value: unknown, path: Path): void => {
    if (typeof value === "string" && paths.size < MOST_KEYS) paths.set(path.join("."), path);
  };
  for (const record of records) {
    for (const key of keysOf(record)) {
      const value = record[key];
      if (isObject(value)) for (const inner of keysOf(value)) note(value[inner], [key, inner]);
      else note(value, [key]);
    }
  }
  return [...paths.values()];
}

function chooseKeys(name: string, paths: readonly Path[], { columns: given, languages }: CorpusOptions): Columns {
  const whole = paths.map((path) => path.join("."));
  const last = paths.map((path) => path[path.length - 1]);
  const columns =
    given === undefined
      ? (columnsOfHeader(name, whole, languages) ?? columnsOfHeader(name, last, languages))
      : (columnsGiven(given, whole) ?? columnsGiven(given, last));
  if (columns) return columns;
  if (given === undefined && whole.join() === "0,1") return { source: 0, target: 1 };
  const cause = given === undefined ? "do not name two languages" : `do not include ${given}`;
  throw new Unsettled(
    `${name}: the keys that hold text (${listed(whole) || "none"}) ${cause}.`,
    "Name the source's key and the target's with --columns, as in --columns original,german.",
  );
}

function textAt(record: JsonObject, path: Path, name: string, line: number): string {
  let value: unknown = record;
  for (const key of path) value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  if (!isObject(value)) return String(value ?? "");
  throw new DragomanError(`${name}, line ${line}: ${listed([path.join(".")])} is not text. Give it one sentence.`);
}
