/** Where the sentences of a table stand. */
import { DragomanError } from "../base/errors.ts";
import { closeness, languageCalled } from "../languages/labels.ts";
import { pairFlag } from "../languages/pair.ts";
import { type Columns, columnsGiven, columnsOfHeader, hasHeading, isHeader, listed } from "./header.ts";
import { usualWidth } from "./opening.ts";
import type { CorpusOptions } from "./options.ts";
import { Unsettled } from "./unsettled.ts";

export interface Layout extends Columns {
  /** The row after the header, or 0 if there is none. */
  firstRow: number;
  /** With a cell over each column. */
  header?: readonly string[];
  /** How many cells a row should have. */
  width: number;
}

type Rows = readonly string[][];

const HEADER_WITHIN_ROWS = 20;
/** Numbers, dates, times and addresses. */
const NOT_A_SENTENCE = /^\s*([-+#]?\d[\d\s.,:/TZ%+-]*|https?:\/\/\S+\s*)$/;
/** As programs name their messages: `cart.empty`, `CART_EMPTY`, `cartEmpty`. */
const KEY = /^(\w+([._:/]\w[\w-]*)+|[a-z]+([A-Z][a-z]+)+)$/;
const HEADS_NAMES = /^\W*$|(\b|_)(id|key|no|nr|num\w*|index|line|row)\b/i;
/** What a heading looks like: a few words, and no punctuation of a sentence. */
const LABEL = /^\p{L}[\p{L}\p{M}\d_()/-]{0,30}( [\p{L}\p{M}\d_()/-]{1,30}){0,3}$/u;

/** Finds the layout from a table's name and its first rows. */
export function findLayout(name: string, rows: Rows, options: CorpusOptions): Layout {
  const { languages, columns: given } = options;
  const byName = given !== undefined && !/^[\d\s,]+$/.test(given);
  const headerRow = rows
    .slice(0, HEADER_WITHIN_ROWS)
    .findIndex((cells, row) =>
      byName ? columnsGiven(given, cells) : onlyTitles(rows.slice(0, row)) && isHeader(cells, languages),
    );
  const header = headerRow < 0 ? undefined : overEachColumn(rows[headerRow], rows.slice(headerRow + 1));
  const width = header?.length ?? usualWidth(rows.map((cells) => cells.length));
  const layout = { firstRow: headerRow + 1, header, width };
  if (given !== undefined) {
    const columns = columnsGiven(given, header ?? Array(width).fill(""));
    if (columns) return { ...layout, ...columns };
    const first = rows.find((cells) => cells.length >= 2) ?? [];
    throw new DragomanError(
      `${name} does not have the columns ${given}: its first row is ${listed(first)}. ` +
        "Give --columns two of its headings, or two numbers from 1.",
    );
  }
  const named = header && columnsOfHeader(`${name}, line ${headerRow + 1}`, header, languages);
  return { ...layout, ...(named || unnamedColumns(name, rows, width, options)) };
}

/** R starts each row with its name, which is a number unless it was given one, and writes no heading over those. */
function overEachColumn(header: string[], below: Rows): string[] {
  const headings = header.slice(0, header.findLastIndex((cell) => cell.trim() !== "") + 1);
  const rows = below.filter((cells) => cells.some((cell) => cell.trim() !== ""));
  const areNames = (column: number): boolean =>
    mostly(rows, column, (cell) => /^[\w.-]*\d$/.test(cell) || KEY.test(cell));
  const longer = rows.filter((cells) => cells.length > headings.length);
  const isShort = longer.length >= 0.8 * rows.length && longer.some((cells) => cells[headings.length].trim() !== "");
  // Under a heading of their own, the names are in their place, and the last column is one of notes.
  return isShort && areNames(0) && (!HEADS_NAMES.test(header[0]) || areNames(1)) ? ["", ...headings] : header;
}

/** What may stand above a header: titles, comments and "Name: value" notes, or a block that an empty row sets apart. */
function onlyTitles(rows: Rows): boolean {
  const filled = rows.map((cells) => cells.map((cell) => cell.trim()).filter((cell) => cell !== ""));
  return filled.at(-1)?.length === 0 || filled.every((cells) => cells.length < 2 || /^#|:$/.test(cells[0]));
}

/** The first two columns that hold text, turned round if the file shows that it runs the other way. */
function unnamedColumns(
  name: string,
  rows: Rows,
  width: number,
  { languages: wanted, onNotice }: CorpusOptions,
): Columns {
  const full = rows.filter((cells) => cells.length === width);
  const holdsText = (index: number): boolean => {
    const filled = full.map((cells) => cells[index].slice(0, 200)).filter((cell) => cell.trim() !== "");
    // One cell may be a heading that is not known.
    return filled.filter((cell) => !NOT_A_SENTENCE.test(cell)).length > (filled.length > 2 ? 1 : 0);
  };
  const text = Array.from({ length: Math.min(width, 20) }, (_, index) => index).filter(holdsText);
  const [left, right] = text.length >= 2 ? text : [0, 1];

  const anki = ankiLanguages(name, full);
  const [first = [], ...below] = full.filter((cells) => cells.some((cell) => cell.trim() !== ""));
  const hasChoice = text.length > 2 && !anki;
  const isDoubtful = hasChoice
    ? seemsHeader(first, below, text) || mostly(below, left, (cell) => KEY.test(cell))
    : areTwoHeadings(first[left] ?? "", first[right] ?? "");
  if (isDoubtful) {
    throw new Unsettled(
      `${name}: its first row does not say which columns are the source and the target: ${listed(first)}.`,
      "Give --columns two of its headings, or two numbers from 1.",
    );
  }
  if (hasChoice) {
    onNotice?.(
      `${name} has ${text.length} columns of text and no header, so columns ${left + 1} and ${right + 1} are read.`,
    );
  }
  const other = anki?.other;
  if (other && wanted && Object.values(wanted).every((code) => languageCalled(code) && closeness(code, other) === 0)) {
    throw new Unsettled(
      `${name} holds en and ${other}, not ${pairFlag(wanted)}.`,
      "Check --pair, or pick the sides with --columns.",
    );
  }
  // WMT's files are named like news-commentary-v16.de-en.tsv.
  const inName = /(?:^|[._/\\-])([a-z]{2})-([a-z]{2})\.[^/\\]+$/.exec(name);
  const reversed =
    wanted &&
    (anki
      ? closeness(wanted.target, "en") > 0 && closeness(wanted.source, "en") === 0
      : inName && closeness(wanted.target, inName[1]) > 0 && closeness(wanted.source, inName[2]) > 0);
  if (reversed) return { source: right, target: left };
  return { source: left, target: right, languages: anki?.other ? { source: "en", target: anki.other } : undefined };
}

/** As "Key, Source" are. "Note, Note" is a pair from a word list. */
const areTwoHeadings = (a: string, b: string): boolean =>
  a.toLowerCase() !== b.toLowerCase() && hasHeading([a]) && hasHeading([b]);

function mostly(rows: Rows, column: number, holds: (cell: string) => boolean): boolean {
  const cells = rows.map((cells) => (cells[column] ?? "").trim().slice(0, 200)).filter((cell) => cell !== "");
  return cells.length > 0 && cells.filter(holds).length >= 0.8 * cells.length;
}

/** Whether a row is headings, though not ones that give the sides: labels, above a column of something else. */
function seemsHeader(row: string[], below: Rows, columns: readonly number[]): boolean {
  if (!columns.every((column) => LABEL.test(row[column].trim()))) return false;
  const inCapitals = columns.every((column) => !/^\s*\p{Ll}/u.test(row[column]));
  const isUnlike = (cell: string): boolean => !LABEL.test(cell) || (inCapitals && /^\p{Ll}/u.test(cell));
  return hasHeading(row) || columns.some((column) => mostly(below, column, isUnlike));
}

/** Anki's deu-eng.zip holds deu.txt, with English on the left. The older files have no column of credits. */
function ankiLanguages(name: string, rows: Rows): { other?: string } | undefined {
  const credited = /^CC-BY .*tatoeba\.org/.test(rows[0]?.[2] ?? "");
  if (!credited && !/[a-z]{3}-eng\.zip\/[a-z]{3}\.txt$/.test(name)) return undefined;
  return { other: languageCalled(/(?:^|[/\\])([a-z]{3})\.txt(\.gz)?$/.exec(name)?.[1] ?? "") };
}
