import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { readCleanPairs } from "./clean.ts";

function tsv(content: string): string {
  const path = join(scratchFolder(), "pairs.tsv");
  writeFileSync(path, content);
  return path;
}

test("pairs with an empty side are dropped and counted, over all corpora", async () => {
  const clean = await readCleanPairs(
    [
      tsv("one\teins\nalone\n\tallein\n"),
      [
        ["\0", "null"],
        ["two", "zwei"],
      ],
    ],
    undefined,
  );
  expect(clean).toEqual({
    pairs: [
      ["one", "eins"],
      ["two", "zwei"],
    ],
    dropped: { empty: 3 },
  });
});

test("control characters become spaces, and joiners stay", async () => {
  const source = "\x1b[1;32ma\rb\nc\td\fe\u0085f\u2028g\u2029h\0";
  const { pairs } = await readCleanPairs([[[source, "👩\u200d🚀\u00a0!"]]], undefined);
  expect(pairs).toEqual([["a b c d e f g h", "👩\u200d🚀\u00a0!"]]);
});

test("the first header sets the direction for later files", async () => {
  const { pairs } = await readCleanPairs([tsv("en\tde\none\teins\n"), tsv("de\ten\nzwei\ttwo\n")], undefined);
  expect(pairs).toEqual([
    ["one", "eins"],
    ["two", "zwei"],
  ]);
});

test("a corpus with no usable pair is named, even after a good one", async () => {
  const path = tsv("one\t\ntwo\t\n");
  await expect(readCleanPairs([[["a", "b"]], path], undefined)).rejects.toThrow(`${path} has no usable pair`);
  await expect(readCleanPairs([], undefined)).rejects.toThrow("No corpus");
});

test("reading stops when it is aborted", async () => {
  const signal = AbortSignal.abort(new Error("stopped"));
  await expect(readCleanPairs([tsv("one\teins\n")], undefined, signal)).rejects.toThrow("stopped");
});

test("a parallel corpus that is named by both of its sides is read once", async () => {
  const stem = join(scratchFolder(), "train");
  writeFileSync(`${stem}.en`, "one\n");
  writeFileSync(`${stem}.de`, "eins\n");
  const { pairs } = await readCleanPairs([`${stem}.de`, `${stem}.en`], { source: "en", target: "de" });
  expect(pairs).toEqual([["one", "eins"]]);
});
