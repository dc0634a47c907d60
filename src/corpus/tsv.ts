/**
 * Cuts tab-separated lines into cells. A quotation mark is text, except where a spreadsheet evidently put it round a
 * cell. A CSV parser would let one unbalanced mark swallow the lines after it.
 */
import { usualWidth } from "./opening.ts";
import { unwrapped } from "./pair.ts";

const MOST_LINES_IN_A_ROW = 20;
/** Longer lines say nothing more of a file's habits, and take long to look through. */
const LONGEST_LINE_STUDIED = 10_000;

/** Streams the rows of a file, given its first lines and then all of them. */
export async function* tsvRows(
  opening: readonly string[],
  batches: AsyncIterable<string[]>,
): AsyncGenerator<string[][]> {
  const width = usualWidth(opening.map((line) => tabsIn(line) + 1));
  const cut = (line: string): string[] => withQuotedTabs(line.split("\t"), width).map((cell) => cell.trim());
  const studied = opening.filter((line) => line.length <= LONGEST_LINE_STUDIED);
  const isWrapped = quotedBySpreadsheet(studied.flatMap(cut)) ? isQuoted : onlySpreadsheetsWrite;
  const unwrap = (cell: string): string =>
    isWrapped(cell) ? unwrapped(cell.slice(1, -1).split('""').join('"')) : cell;
  const cellsOf = (line: string): string[] => (line.includes('"') ? cut(line).map(unwrap) : line.split("\t"));

  let undecided: string[] = [];
  function rowsOf(lines: readonly string[], moreFollow: boolean): string[][] {
    const rows: string[][] = [];
    let at = 0;
    while (at < lines.length) {
      const count = linesInRow(lines, at, width);
      if (count === undefined && moreFollow) break;
      rows.push(cellsOf(count && count > 1 ? lines.slice(at, at + count).join("\n") : lines[at]));
      at += count ?? 1;
    }
    undecided = lines.slice(at);
    return rows;
  }
  for await (const lines of batches) yield rowsOf(undecided.concat(lines), true);
  yield rowsOf(undecided, false);
}

function tabsIn(line: string): number {
  let tabs = 0;
  for (let at = line.indexOf("\t"); at >= 0; at = line.indexOf("\t", at + 1)) tabs++;
  return tabs;
}

/**
 * A quoted cell may hold line breaks. Lines are joined only if they then have the cells of exactly one row, so two
 * whole rows never are. The answer is undefined if it depends on lines to come.
 */
function linesInRow(lines: readonly string[], first: number, width: number): number | undefined {
  let row = lines[first];
  if (!endsInOpenCell(row)) return 1;
  for (let count = 2; count <= MOST_LINES_IN_A_ROW && row.length <= LONGEST_LINE_STUDIED; count++) {
    if (first + count > lines.length) return undefined;
    row += `\n${lines[first + count - 1]}`;
    const cells = row.split("\t");
    if (cells.length > width) return 1;
    if (endsInOpenCell(row)) continue;
    return cells.length === width && cells.every((cell) => isQuoted(cell) || !cell.includes("\n")) ? count : 1;
  }
  return 1;
}

function endsInOpenCell(line: string): boolean {
  if (!line.includes('"')) return false;
  const cell = line.slice(line.lastIndexOf("\t") + 1);
  return cell.startsWith('"') && closingMark(cell) < 0;
}

/** A row has too many cells when a quoted one holds tabs. Mends that cell if the count and the marks both agree. */
function withQuotedTabs(cells: string[], width: number): string[] {
  const surplus = cells.length - width;
  const first = surplus > 0 ? cells.findIndex((cell) => cell.startsWith('"') && !isQuoted(cell)) : -1;
  if (first < 0) return cells;
  const joined = cells.slice(first, first + surplus + 1).join("\t");
  return isQuoted(joined) ? cells.toSpliced(first, surplus + 1, joined) : cells;
}

function quotedBySpreadsheet(allCells: readonly string[]): boolean {
  const cells = allCells.filter((cell) => cell !== "");
  const quoted = cells.filter(isQuoted);
  // A spreadsheet leaves no quotation mark bare, except in the halves of a cell that held a line break.
  if (quoted.length < 0.8 * cells.filter((cell) => cell.includes('"')).length) return false;
  if (quoted.some(onlySpreadsheetsWrite)) return true;
  // Some quote every cell, and Excel quotes those with a comma. A few such cells could still be speech.
  const quotesCommas = cells.every((cell) => isQuoted(cell) === cell.includes(","));
  return quoted.length >= 4 && (quoted.length >= 0.8 * cells.length || quotesCommas);
}

/** The place of the first mark after the opening one that is not doubled, or -1. */
function closingMark(cell: string): number {
  let at = cell.indexOf('"', 1);
  while (at >= 0 && cell[at + 1] === '"') at = cell.indexOf('"', at + 2);
  return at;
}

function isQuoted(cell: string): boolean {
  return cell.startsWith('"') && closingMark(cell) === cell.length - 1;
}

/** Whether a cell is quoted round a tab, a break or doubled marks. `"Yes?""No."` is two speakers with no space. */
function onlySpreadsheetsWrite(cell: string): boolean {
  return isQuoted(cell) && /""|[\t\n]/.test(cell.slice(1, -1)) && !/[.?!。？！]""\p{L}/u.test(cell);
}
