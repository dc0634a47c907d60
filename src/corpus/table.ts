import type { TextFile } from "../files/lines.ts";
import { csvRows } from "./csv.ts";
import { findDelimiter } from "./delimiter.ts";
import { findLayout } from "./layout.ts";
import { withOpening } from "./opening.ts";
import type { CorpusOptions } from "./options.ts";
import { normalPair, type Pair, type PairBatch } from "./pair.ts";
import { tsvRows } from "./tsv.ts";
import { Unsettled } from "./unsettled.ts";

const isFilled = (cell: string): boolean => cell.trim() !== "";

/** Streams the pairs of a TSV or CSV file. A row with one cell has an empty side, for cleaning to count. */
export function readTable(file: TextFile, options: CorpusOptions): AsyncGenerator<PairBatch> {
  const { name } = file;
  const { format } = options;
  return withOpening(file.lines(), lengthOf, (opening, lines) => {
    const given = format === "tsv" || options.delimiter === "tab" ? "\t" : options.delimiter;
    const delimiter = given ?? findDelimiter(name, opening, format === "csv" || /\.csv(\.gz)?$/i.test(name));
    const isCsv = delimiter !== "\t" || format === "csv";
    const rows = isCsv ? csvRows(name, delimiter, lines) : tsvRows(opening, lines);
    const size = (cells: string[]): number => cells.reduce((sum, cell) => sum + cell.length + 1, 0);
    return withOpening(rows, size, (first, all) => pairsOfRows(name, first, all, options, isCsv));
  });
}

const lengthOf = (line: string): number => line.length;

async function* pairsOfRows(
  name: string,
  opening: readonly string[][],
  batches: AsyncIterable<string[][]>,
  options: CorpusOptions,
  isCsv: boolean,
): AsyncGenerator<PairBatch> {
  const { firstRow, header, width, source, target, languages } = findLayout(name, opening, options);
  // A surplus tab nearly always starts a column of notes, but a surplus comma is as likely to be part of a sentence.
  const mostCells = isCsv && options.columns === undefined ? width : Infinity;
  let row = 0;
  for await (const rows of batches) {
    const pairs: Pair[] = [];
    for (const cells of rows) {
      if (++row <= firstRow || !(cells.some(isFilled) || (options.keepsEmptyRows && cells.length > 1))) continue;
      // Files that were joined repeat their header.
      if (header && cells[source] === header[source] && cells[target] === header[target]) continue;
      if (cells.length > mostCells && cells.slice(mostCells).some(isFilled)) {
        throw new Unsettled(
          `${name}, line ${row}: this row has ${cells.length} cells, but the table has ${width}. ` +
            "Put quotation marks round a sentence that holds the delimiter.",
          `Or pass over the surplus with --columns ${source + 1},${target + 1}.`,
        );
      }
      pairs.push(normalPair(cells[source] ?? "", cells[target] ?? ""));
    }
    yield { pairs, languages };
  }
}
