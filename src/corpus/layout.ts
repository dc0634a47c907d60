/** Where the sentences of a table stand. */
import { DragomanError } from "../errors.ts";
import { closeness, languageCalled } from "../languages/labels.ts";
import type { Languages } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import { type Columns, columnsGiven, columnsOfHeader, isHeader, listed } from "./header.ts";
import { usualWidth } from "./opening.ts";
import type { CorpusOptions } from "./options.ts";

export interface Layout extends Columns {
  /** The row after the header, or 0 if there is none. */
  firstRow: number;
  /** How many cells a row should have. */
  width: number;
}

type Rows = readonly string[][];

const HEADER_WITHIN_ROWS = 20;
/** Numbers, dates, times and addresses. */
const NOT_A_SENTENCE = /^\s*([-+#]?\d[\d\s.,:/TZ%+-]*|https?:\/\/\S+\s*)$/;

/** Finds the layout from a table's name and its first rows. */
export function findLayout(name: string, rows: Rows, { languages, columns: given }: CorpusOptions): Layout {
  const byName = given !== undefined && !/^[\d\s,]+$/.test(given);
  const header = rows
    .slice(0, HEADER_WITHIN_ROWS)
    .findIndex((cells, row) =>
      byName ? columnsGiven(given, cells) : onlyTitles(rows.slice(0, row)) && isHeader(cells, languages),
    );
  const width = header >= 0 ? rows[header].length : usualWidth(rows.map((cells) => cells.length));
  const layout = { firstRow: header + 1, width };
  if (given !== undefined) {
    const columns = columnsGiven(given, rows[header] ?? Array(width).fill(""));
    if (columns) return { ...layout, ...columns };
    const first = rows.find((cells) => cells.length >= 2) ?? [];
    throw new DragomanError(
      `${name} does not have the columns ${given}: its first row is ${listed(first)}. ` +
        "Give --columns two of its headings, or two numbers from 1.",
    );
  }
  const named = header >= 0 && columnsOfHeader(`${name}, line ${header + 1}`, rows[header], languages);
  return { ...layout, ...(named || unnamedColumns(name, rows, width, languages)) };
}

/** What may stand above a header: titles, comments and "Name: value" notes, or a block that an empty row sets apart. */
function onlyTitles(rows: Rows): boolean {
  const filled = rows.map((cells) => cells.map((cell) => cell.trim()).filter((cell) => cell !== ""));
  return filled.at(-1)?.length === 0 || filled.every((cells) => cells.length < 2 || /^#|:$/.test(cells[0]));
}

/** The first two columns that hold text, turned round if the file shows that it runs the other way. */
function unnamedColumns(name: string, rows: Rows, width: number, wanted?: Languages): Columns {
  const full = rows.filter((cells) => cells.length === width);
  const holdsText = (index: number): boolean => {
    const filled = full.map((cells) => cells[index].slice(0, 200)).filter((cell) => cell.trim() !== "");
    // One cell may be a heading that is not known.
    return filled.filter((cell) => !NOT_A_SENTENCE.test(cell)).length > (filled.length > 2 ? 1 : 0);
  };
  const text = Array.from({ length: Math.min(width, 20) }, (_, index) => index).filter(holdsText);
  const [left, right] = text.length >= 2 ? text : [0, 1];

  const anki = ankiLanguages(name, full);
  const other = anki?.other;
  if (other && wanted && Object.values(wanted).every((code) => languageCalled(code) && closeness(code, other) === 0)) {
    throw new DragomanError(
      `${name} holds en and ${other}, not ${pairFlag(wanted)}. Check --pair, or pick the sides with --columns.`,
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

/** Anki's deu-eng.zip holds deu.txt, with English on the left. The older files have no column of credits. */
function ankiLanguages(name: string, rows: Rows): { other?: string } | undefined {
  const credited = /^CC-BY .*tatoeba\.org/.test(rows[0]?.[2] ?? "");
  if (!credited && !/[a-z]{3}-eng\.zip\/[a-z]{3}\.txt$/.test(name)) return undefined;
  return { other: languageCalled(/(?:^|[/\\])([a-z]{3})\.txt(\.gz)?$/.exec(name)?.[1] ?? "") };
}
