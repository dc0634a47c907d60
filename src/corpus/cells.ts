/**
 * Chooses how to cut the lines of a tab-separated file into cells, given its first lines. A quotation mark is text,
 * except where a spreadsheet evidently put it round a cell. It never joins one line to the next.
 */
export function cellSplitter(opening: readonly string[]): (line: string) => string[] {
  const widths = opening.filter((line) => line.includes("\t")).map((line) => line.split("\t").length);
  const usualWidth = widths.sort((a, b) => a - b)[(widths.length - 1) >> 1] ?? 2;
  const cut = (line: string): string[] => withQuotedTabs(line.split("\t"), usualWidth).map((cell) => cell.trim());
  const isWrapped = quotedBySpreadsheet(opening.flatMap(cut)) ? isQuoted : onlySpreadsheetsWrite;
  const unwrap = (cell: string): string => (isWrapped(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell);
  return (line) => (line.includes('"') ? cut(line).map(unwrap) : line.split("\t"));
}

/** A row has too many cells when a quoted one holds tabs. Mends that cell if the count and the marks both agree. */
function withQuotedTabs(cells: string[], usualWidth: number): string[] {
  const surplus = cells.length - usualWidth;
  const first = cells.findIndex((cell) => cell.startsWith('"') && !isQuoted(cell));
  if (surplus <= 0 || first < 0) return cells;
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

function isQuoted(cell: string): boolean {
  const wrapped = cell.length >= 2 && cell.startsWith('"') && cell.endsWith('"');
  return wrapped && !cell.slice(1, -1).replaceAll('""', "").includes('"');
}

/** Whether a cell is quoted round a tab or doubled marks. `"Yes?""No."` is two speakers with no space between them. */
function onlySpreadsheetsWrite(cell: string): boolean {
  return isQuoted(cell) && /""|\t/.test(cell.slice(1, -1)) && !/[.?!。？！]""\p{L}/u.test(cell);
}
