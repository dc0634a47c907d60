import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { NO_COUNTS } from "./report.ts";
import { reviewOf } from "./review.ts";

test.each([
  ["=1+1", "'=1+1"],
  [" =1+1", "' =1+1"],
  ["So;=1+1;", "So;'=1+1;"],
  ["So\n@SUM(1)", "So\n'@SUM(1)"],
  ["1/2", "'1/2"],
  ["So; a = b - c", "So; a = b - c"],
])("%j is written as %j, which stays text whatever parts the cells", (text, cell) => {
  const finding = { kind: "doubtful", file: "en.json", key: "a", line: 1, source: text, text, message: "" } as const;
  const names = { source: "en.json", output: "de.json", language: "de" };
  const review = reviewOf([{ ...names, state: "written", counts: NO_COUNTS, findings: [finding] }]);
  expect(parse(review, { bom: true })[1].slice(1, 3)).toEqual([cell, cell]);
});
