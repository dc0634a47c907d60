/** The strings that a person should look at, worst first, for a spreadsheet. */
import { stringify } from "csv-stringify/sync";
import type { Finding, LocalizedFile } from "./report.ts";

const COLUMNS = ["key", "source", "translation", "warning", "confidence", "language", "file"];
const WORST_FIRST: readonly Finding["kind"][] = ["broken", "leftOut", "outdated", "doubtful"];

const NUMBER_OR_DATE = /^\s*[\d.,(][\d\s.,:/%()eE+-]*$|^(true|false)$/i;
/** Where a semicolon parts cells, as in a German Excel, these quotes hold nothing together. Some programs trim spaces. */
const BEFORE_FORMULA = /(^|[;\r\n])(?=[ \t"]*[=+@-])/g;

const asText = (cell: string): string => (NUMBER_OR_DATE.test(cell) ? `'${cell}` : cell.replace(BEFORE_FORMULA, "$1'"));

export function reviewOf(files: readonly LocalizedFile[]): string {
  const rank = ({ kind, confidence = 0.5 }: Finding): number => 2 * WORST_FIRST.indexOf(kind) + confidence;
  const rows = files
    .flatMap((file) =>
      file.findings.filter(({ kind }) => WORST_FIRST.includes(kind)).map((finding) => ({ file, finding })),
    )
    .sort((a, b) => rank(a.finding) - rank(b.finding))
    .map(({ file, finding: { key, member, line, source, text, message, confidence } }) => [
      ...[key ?? member ?? `line ${line}`, source, text, message].map(asText),
      ...[confidence === undefined ? "" : `${Math.round(100 * confidence)}%`, file.language, file.output],
    ]);
  // The mark tells Excel that this is UTF-8.
  return stringify([COLUMNS, ...rows], { bom: true, quoted: true, escape_formulas: true, record_delimiter: "windows" });
}
