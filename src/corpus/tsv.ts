import { DragomanError } from "../errors.ts";
import { readLines } from "../files/lines.ts";
import { cellSplitter } from "./cells.ts";
import { findLayout, type Layout } from "./header.ts";
import type { Languages } from "./languages.ts";
import { normalPair, type Pair } from "./pair.ts";

/** How many lines are read ahead to learn a file's layout and its way of quoting. */
const OPENING_LINES = 1000;

/** Streams the pairs of a tab-separated file. A row with one cell has an empty side, for cleaning to count. */
export async function* readTsv(path: string, languages?: Languages): AsyncGenerator<Pair[]> {
  const batches = readLines(path);
  try {
    const lines = await readOpening(batches);
    requireTabs(path, lines.slice(0, OPENING_LINES));
    const { split, layout } = examine(path, lines, languages);
    if (!layout) {
      throw new DragomanError(`${path} has columns for more than two languages. Choose two, as in --pair en-de.`);
    }
    const pairsOf = (batch: readonly string[]): Pair[] =>
      batch
        .map(split)
        .filter((cells) => cells.some((cell) => cell.trim() !== ""))
        .map((cells) => normalPair(cells[layout.source] ?? "", cells[layout.target] ?? ""));
    yield pairsOf(lines.slice(layout.firstRow));
    for await (const batch of batches) yield pairsOf(batch);
  } finally {
    await batches.return(undefined);
  }
}

/** The languages in a tab-separated file's header, if it names exactly two. */
export async function tsvLanguages(path: string): Promise<Languages | undefined> {
  const batches = readLines(path);
  try {
    return examine(path, await readOpening(batches)).layout?.languages;
  } finally {
    await batches.return(undefined);
  }
}

async function readOpening(batches: AsyncGenerator<string[]>): Promise<string[]> {
  let lines: string[] = [];
  while (lines.length < OPENING_LINES) {
    const next = await batches.next();
    if (next.done) break;
    lines = lines.concat(next.value);
  }
  return lines;
}

interface Format {
  split: (line: string) => string[];
  layout: Layout | undefined;
}

function examine(path: string, lines: readonly string[], languages?: Languages): Format {
  const opening = lines.slice(0, OPENING_LINES);
  const split = cellSplitter(opening);
  return { split, layout: findLayout(path, opening.map(split), languages) };
}

function requireTabs(path: string, opening: readonly string[]): void {
  const lines = opening.filter((line) => line.trim() !== "");
  const tabbed = lines.filter((line) => line.includes("\t")).length;
  // Plain text has the odd stray tab, which does not make it a table.
  if (tabbed >= lines.length / 10) return;
  const found = tabbed === 0 ? "no tabs" : `a tab on only ${tabbed} of its first ${lines.length} lines`;
  throw new DragomanError(`${path} has ${found}, so it is not a tab-separated corpus. ${diagnosis(lines)}`);
}

function diagnosis(lines: readonly string[]): string {
  const onMostLines = (pattern: RegExp): boolean =>
    lines.filter((line) => pattern.test(line)).length >= lines.length * 0.75;
  const convert = "Save it with a tab between each sentence and its translation.";
  if (onMostLines(/^\s*[{<]/)) return `It looks like JSON or XML. ${convert}`;
  if (onMostLines(/;/)) return `It seems to be separated by semicolons. ${convert}`;
  if (onMostLines(/\|/)) return `It seems to be separated by vertical bars. ${convert}`;
  if (onMostLines(/,\S/)) return `It seems to be separated by commas. ${convert}`;
  return (
    "If it is one side of a parallel corpus, name the two files like train.en and train.de and give their endings, " +
    "as in --pair en-de. Otherwise put a tab between each sentence and its translation."
  );
}
