import { finished } from "node:stream/promises";
import { promisify } from "node:util";
import { CsvError, type InfoRecord, type Options, Parser } from "csv-parse";
import { parse } from "csv-parse/sync";
import { DragomanError } from "../errors.ts";
import { MAX_LINE_BYTES } from "../files/lines.ts";
import { unwrapped } from "./pair.ts";

/** As in Excel. */
const MOST_CELLS = 16_384;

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

/** Streams the rows of a file. Empty rows follow one that spans lines, so that each row's place is its line's. */
export async function* csvRows(
  name: string,
  delimiter: string,
  batches: AsyncIterable<string[]>,
): AsyncGenerator<string[][]> {
  const options = lenientCsv(delimiter);
  const rows: string[][] = [];
  let [line, emptyLines] = [1, 0];

  function catchUpWithEmptyLines(): void {
    for (; emptyLines < parser.info.empty_lines; emptyLines++, line++) rows.push([]);
  }

  function collect(record: unknown, { raw = "" }: InfoRecord): null {
    catchUpWithEmptyLines();
    const cells = (record as { record: string[] }).record;
    const breaks = cells.reduce((sum, cell) => (cell.includes("\n") ? sum + cell.split("\n").length - 1 : sum), 0);
    // Leniency must not let an unbalanced mark swallow the rows after it. It leaves a mark in a cell, and this throws.
    if (breaks > 0 && cells.some((cell) => cell.includes('"'))) parse(raw, { ...options, relax_quotes: false });
    rows.push(cells.map(unwrapped));
    for (let i = 0; i < breaks; i++) rows.push([]);
    line += breaks + 1;
    // The parser builds an Error, stack and all, for each row that is not as wide as its first. So every row is that.
    Object.assign(parser.info, { records: 0 });
    return null;
  }

  const parser = new Parser({ ...options, raw: true, max_record_size: MAX_LINE_BYTES, on_record: collect });
  const write = promisify((text: string, done: (error?: Error | null) => void) => parser.write(text, done));
  const ended = finished(parser.resume());
  ended.catch(() => {}); // a failed write throws the same error
  try {
    for await (const lines of batches) {
      await write(`${lines.join("\n")}\n`);
      catchUpWithEmptyLines();
      yield rows.splice(0);
    }
    parser.end();
    await ended;
    yield rows;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    catchUpWithEmptyLines();
    const within = error.code === "CSV_MAX_RECORD_SIZE" ? ` within ${MAX_LINE_BYTES / 2 ** 20} MiB` : "";
    throw new DragomanError(
      `${name}, line ${line}: a quotation mark is not closed${within}. ` +
        "Put marks round the whole cell and double those inside it, or save the file with tabs.",
    );
  } finally {
    parser.destroy();
  }
}
