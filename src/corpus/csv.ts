import { promisify } from "node:util";
import { CsvError, type Options, Parser } from "csv-parse";
import { parse } from "csv-parse/sync";
import { DragomanError } from "../base/errors.ts";
import { formatNumber } from "../base/wording.ts";
import { MAX_LINE_BYTES } from "../files/lines.ts";
import { unwrapped } from "./pair.ts";

/** As in Excel. */
const MOST_CELLS = 16_384;

/** `raw` includes what ended it. */
type Cell = { record: [string]; raw: string };

/** A mark inside a cell, as in `a 5" nail`, is text, and a space may follow the delimiter. */
export const lenientCsv = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: ["\n", "\r\n"],
  ignore_last_delimiters: MOST_CELLS,
  skip_empty_lines: true,
  relax_quotes: true,
  relax_column_count: true,
  ltrim: delimiter.trim() !== "",
});

/**
 * The parser builds an Error, stack and all, for each record that is not as wide as its first. So each cell is made a
 * record: the delimiter ends one as a line break does, and nothing divides it, for no text file holds eight NULs.
 */
const cellByCell = (delimiter: string): Options => ({
  ...lenientCsv(delimiter),
  delimiter: "\0".repeat(8),
  record_delimiter: [delimiter, "\n", "\r\n"],
  skip_empty_lines: false,
  max_record_size: MAX_LINE_BYTES,
  raw: true,
});

/** Streams the rows of a file. Empty rows follow one that spans lines, so that each row's place is its line's. */
export async function* csvRows(
  name: string,
  delimiter: string,
  batches: AsyncIterable<string[]>,
): AsyncGenerator<string[][]> {
  const rows: string[][] = [];
  let cells: string[] = [];
  let [line, breaks, size] = [1, 0, 0];

  function collect({ record: [cell], raw }: Cell): void {
    if (cell.includes("\n")) {
      // Leniency must not let an unbalanced mark swallow the rows after it. It leaves a mark in the cell, and this throws.
      if (cell.includes('"')) parse(raw, { ...lenientCsv(delimiter), relax_quotes: false });
      breaks += cell.split("\n").length - 1;
    }
    size += raw.length;
    if (cells.push(unwrapped(cell)) > MOST_CELLS || size > MAX_LINE_BYTES + 1) {
      throw new DragomanError(
        `${name}, line ${line}: this row has over ${formatNumber(MOST_CELLS)} cells or ${MAX_LINE_BYTES / 2 ** 20} MiB. Put one pair in each row.`,
      );
    }
    if (raw.endsWith(delimiter)) return;
    rows.push(raw.trim() === "" && cells.length === 1 ? [] : cells);
    for (let i = 0; i < breaks; i++) rows.push([]);
    line += breaks + 1;
    cells = [];
    breaks = size = 0;
  }

  // Cells are taken as the stream makes them, so that a fault finds all before it counted. `on_record` is thrice as slow.
  const parser = new (class extends Parser {
    override push(cell: Cell | null): boolean {
      if (cell) collect(cell);
      return true;
    }
  })(cellByCell(delimiter));
  parser.on("error", () => {}); // a write, or the end, throws the same error
  const write = promisify((text: string, done: (error?: Error | null) => void) => parser.write(text, done));
  try {
    for await (const lines of batches) {
      await write(`${lines.join("\n")}\n`);
      yield rows.splice(0);
    }
    await promisify((done: (error?: Error | null) => void) => parser.end(done))();
    yield rows;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const within = error.code === "CSV_MAX_RECORD_SIZE" ? ` within ${MAX_LINE_BYTES / 2 ** 20} MiB` : "";
    throw new DragomanError(
      `${name}, line ${line}: a quotation mark is not closed${within}. ` +
        "Put marks round the whole cell and double those inside it, or save the file with tabs.",
    );
  } finally {
    parser.destroy();
  }
}
