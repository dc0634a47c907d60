import { DragomanError } from "../errors.ts";
import { baseLanguage, type Languages, languageCalled, pairFlag, sameCode } from "./languages.ts";

/** Where the sentences of a table stand. Rows and columns count from 0. */
export interface Layout {
  firstRow: number;
  source: number;
  target: number;
  /** The languages of those two columns, if a header names them. */
  languages?: Languages;
}

interface Column {
  index: number;
  label: string;
  language: string;
}

const HEADER_WITHIN_ROWS = 20;

/** Finds the layout from a table's first rows. It is undefined if only `--pair` can choose among the columns. */
export function findLayout(name: string, rows: readonly string[][], wanted?: Languages): Layout | undefined {
  for (const [row, cells] of rows.slice(0, HEADER_WITHIN_ROWS).entries()) {
    if (!onlyTitles(rows.slice(0, row))) continue;
    const labels = cells.map(labelOf);
    const firstRow = row + 1;
    const columns = languageColumns(labels, wanted);
    if (columns.length >= 2) {
      if (!wanted && columns.length > 2) return undefined;
      const [source, target] = wanted ? chooseColumns(`${name}, line ${firstRow}`, columns, wanted) : columns;
      const languages = { source: source.language, target: target.language };
      return { firstRow, source: source.index, target: target.index, languages };
    }
    const source = labels.findIndex((label) => /^(source|src)$/i.test(label));
    const target = labels.findIndex((label) => /^(target|tgt|trg)$/i.test(label));
    if (source >= 0 && target >= 0) return { firstRow, source, target };
  }
  return { firstRow: 0, source: 0, target: 1 };
}

/** What may stand above a header: titles, comments and "Name: value" notes, or a block that an empty row sets apart. */
function onlyTitles(rows: readonly string[][]): boolean {
  const filled = rows.map((cells) => cells.map((cell) => cell.trim()).filter((cell) => cell !== ""));
  return filled.at(-1)?.length === 0 || filled.every((cells) => cells.length < 2 || /^#|:$/.test(cells[0]));
}

/** The telling part of a heading such as "English sentence" or "text_de". */
function labelOf(cell: string): string {
  if (cell.length > 60) return "";
  const words = cell.normalize("NFC").split(/[\s_.()]+/);
  return words.filter((word) => !/^(|text|sentences?|translations?)$/i.test(word)).join("_");
}

function languageColumns(labels: readonly string[], wanted?: Languages): Column[] {
  const codes = wanted ? [wanted.source, wanted.target] : [];
  let columns = labels.flatMap((label, index) => {
    const language = languageCalled(label) ?? codes.find((code) => sameCode(code, label));
    return language === undefined ? [] : [{ index, label, language }];
  });
  const isWanted = (column: Column): boolean => codes.some((code) => closeness(column, code) > 0);
  // Beside two other languages, these head a column of numbers sooner than Indonesian or Norwegian.
  if (columns.length > 2) columns = columns.filter((column) => isWanted(column) || !/^(id|no)$/i.test(column.label));
  // "German, Deutsch" is a pair from a word list. So are "It, Es" and "cat, kat", although each word is a code.
  if (new Set(columns.map((column) => column.language)).size < 2) return [];
  const couldBeWord = (column: Column): boolean =>
    /^([A-Z][a-z]|[A-Za-z]{3})$/.test(column.label) && column.language !== "en" && !isWanted(column);
  return columns.every(couldBeWord) ? [] : columns;
}

/** 2 for the same language and region, 1 for the same language (`en-US` for `en`), otherwise 0. */
function closeness(column: Column, code: string): number {
  const standard = languageCalled(code) ?? code;
  if (sameCode(column.language, standard)) return 2;
  return baseLanguage(column.language) === baseLanguage(standard) ? 1 : 0;
}

function chooseColumns(place: string, columns: readonly Column[], wanted: Languages): Column[] {
  const [source, target] = [wanted.source, wanted.target].map((code) => {
    const best = Math.max(1, ...columns.map((column) => closeness(column, code)));
    return columns.filter((column) => closeness(column, code) === best);
  });
  if (source.length === 1 && target.length === 1 && source[0] !== target[0]) return [source[0], target[0]];
  throw new DragomanError(
    `${place}: the header names the languages ${columns.map((column) => column.language).join(", ")}, ` +
      `which do not give one column to each side of ${pairFlag(wanted)}. ` +
      "Name two of them with --pair, or correct the header.",
  );
}
