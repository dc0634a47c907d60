/** Finds what separates the cells of a table. */
import { parse } from "csv-parse/sync";
import { lenientCsv } from "./csv.ts";
import { usualWidth } from "./opening.ts";
import { Unsettled } from "./unsettled.ts";

const CSV_DELIMITERS = [",", ";", "|"];
const SAMPLE_LINES = 200;
const SAMPLE_CHARACTERS = 2 ** 16;

/** Prose has tabs and commas too, so more is asked of a file that is not known to be CSV. */
export function findDelimiter(name: string, opening: readonly string[], isCsv: boolean): string {
  const lines = opening.filter((line) => line.trim() !== "");
  const tabbed = lines.filter((line) => line.includes("\t")).length;
  if (tabbed >= lines.length / 2) return "\t";

  const sample = lines.slice(0, SAMPLE_LINES).join("\n").slice(0, SAMPLE_CHARACTERS);
  const scores = CSV_DELIMITERS.map((delimiter) => tableScore(sample, delimiter));
  const best = Math.max(...scores);
  const [likeliest, rival] = CSV_DELIMITERS.filter((_, index) => scores[index] === best);
  if (best >= (isCsv ? 0.25 : 0.5)) {
    if (!rival) return likeliest;
    throw new Unsettled(
      `${name} could be separated by "${likeliest}" or by "${rival}".`,
      `Say which, as in --delimiter "${rival}".`,
    );
  }
  if (tabbed >= lines.length / 10) return "\t";
  const found = tabbed === 0 ? "no tabs" : `a tab on only ${tabbed} of its first ${lines.length} lines`;
  throw new Unsettled(
    `${name} has ${found}, and no columns of commas or semicolons.`,
    "If it is one side of a parallel corpus, " +
      "name the two files like train.en and train.de and give their endings, as in --pair en-de. " +
      "If it is a table, say what separates its cells with --delimiter.",
  );
}

/** The share of rows that a delimiter cuts into the usual number of cells; less where it reads as punctuation. */
function tableScore(sample: string, delimiter: string): number {
  const rowsOf = (ltrim: boolean): string[][] =>
    parse(sample, { ...lenientCsv(delimiter), ltrim, skip_records_with_error: true });
  const widths = rowsOf(true).map((cells) => cells.length);
  const width = usualWidth(widths);
  const share = widths.filter((each) => each === width).length / Math.max(1, widths.length);
  const laterCells = rowsOf(false).flatMap((cells) => cells.slice(1));
  const asInProse = laterCells.filter((cell) => cell.startsWith(" ")).length > laterCells.length / 2;
  return asInProse ? share * (delimiter === "," ? 0.4 : 0.8) : share;
}
