/**
 * Chooses how to cut the lines of a tab-separated file into cells, given its first lines. A quotation mark is text,
 * except where a spreadsheet evidently put it round a cell. It never joins one line to the next.
 */
export function cellSplitter(opening: readonly string[]): (line: string) => string[] {
  const isWrapped = quotedBySpreadsheet(opening) ? isQuoted : hasDoubledQuotes;
  const unwrap = (cell: string): string => (isWrapped(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell);
  return (line) => (line.includes('"') ? line.split("\t").map((cell) => unwrap(cell.trim())) : line.split("\t"));
}

function quotedBySpreadsheet(lines: readonly string[]): boolean {
  const cells = lines.flatMap((line) => line.split("\t").map((cell) => cell.trim())).filter((cell) => cell !== "");
  const quoted = cells.filter(isQuoted);
  // A spreadsheet leaves no quotation mark bare, except in the halves of a cell that held a line break.
  if (quoted.length < 0.8 * cells.filter((cell) => cell.includes('"')).length) return false;
  if (quoted.some(hasDoubledQuotes)) return true;
  // Some quote every cell, and Excel quotes those with a comma. A few such cells could still be speech.
  const quotesCommas = cells.every((cell) => isQuoted(cell) === cell.includes(","));
  return quoted.length >= 4 && (quoted.length >= 0.8 * cells.length || quotesCommas);
}

function isQuoted(cell: string): boolean {
  const wrapped = cell.length >= 2 && cell.startsWith('"') && cell.endsWith('"');
  return wrapped && !cell.slice(1, -1).replaceAll('""', "").includes('"');
}

/** Only a spreadsheet doubles the marks inside a cell; `"Yes?""No."` is two speakers with no space between them. */
function hasDoubledQuotes(cell: string): boolean {
  return isQuoted(cell) && cell.slice(1, -1).includes('""') && !/[.?!。？！]""\p{L}/u.test(cell);
}
