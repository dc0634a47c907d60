import { expect, test } from "vitest";
import { run } from "../../test/support/cli.ts";
import { fileOf, folderOf, PAIRS, ROWS, SWAPPED } from "../../test/support/corpora.ts";
import { inspect } from "./inspect.ts";
import type { Pair } from "./pair.ts";

test("lengths and examples are of the pairs that are kept", async () => {
  const pairs = Array.from({ length: 200 }, (_, i): Pair => ["a".repeat(i + 1), "a".repeat(Math.max(2, i + 1))]);
  const found = await inspect([["", "b".repeat(999)], ...pairs, ...pairs.slice(0, 5)]);
  expect(found).toMatchObject({ read: 206, kept: 200, identical: 199, dropped: { empty: 1, duplicate: 5 } });
  expect(found.lengths.source).toEqual({ shortest: 1, median: 100, percentile99: 198, longest: 200, total: 20_100 });
  expect(found.lengths.target.shortest).toBe(2);
  expect(found.droppedExamples.duplicate).toEqual(pairs.slice(0, 3));
  expect(found.examples[0]).toEqual(pairs[0]);
  expect(new Set(found.examples.map(String)).size).toBe(5);
  expect(found.examples.some(([source]) => source.length > 50)).toBe(true);
});

test("validation sentences that stand in the training text are counted, in the corpus's direction", async () => {
  const valid = fileOf("valid.tsv", `de\ten\n${SWAPPED}${SWAPPED}Neu.\t${PAIRS[0][0]}\nNeu.\tNew.\n`);
  const { overlap } = await inspect(fileOf("train.tsv", `en\tde\n${ROWS}`), { valid });
  expect(overlap).toEqual({ pairs: 6, sources: 5, targets: 4 });
});

test.for<[object, string]>([
  [{ maxRatio: 0.5 }, '"maxRatio" must be a number from 1 up'],
  [{ columns: "2" }, '"columns" must be two names or numbers'],
  [{ delimiter: '"' }, '"delimiter" must be one punctuation mark'],
  [{ keepDuplicate: true }, 'Did you mean "keepDuplicates"'],
])("the option %o is refused", async ([options, message]) => {
  await expect(inspect(PAIRS, options)).rejects.toThrow(message);
});

test("the command reports, or prints the pairs with the counts on standard error", async () => {
  const folder = folderOf({ "a.tsv": `${ROWS}alone\n`, "b.tsv": ROWS });
  const [report, print] = await Promise.all([
    run(folder, "inspect a.tsv --pair en-de --valid b.tsv"),
    run(folder, "inspect a.tsv b.tsv --print --keep-duplicates"),
  ]);
  expect(report.stdout).toMatch(/^Read 3 pairs and kept 2\.\n.*of 2 pairs, the corpus holds the source of 2/);
  expect(report.stdout).toContain("Left out 1 pair with an empty side.\n  en  alone\n  de  (empty)");
  expect(print.stdout).toBe([...PAIRS, ...PAIRS].map((pair) => `${JSON.stringify(pair)}\n`).join(""));
  expect(print.stderr).toBe("Read 5 pairs.\nLeft out 1 pair with an empty side.\n");
});
