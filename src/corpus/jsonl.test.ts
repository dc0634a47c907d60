import { expect, test } from "vitest";
import { fileOf, PAIRS, read } from "../../test/support/corpora.ts";
import { languagesOf } from "./corpus.ts";

type Shape = (en: string, de: string) => unknown;
const linesOf = (shape: Shape): string => PAIRS.map((pair) => `${JSON.stringify(shape(...pair))}\n\n`).join("");
const jsonl = (content: string): string => fileOf("train.jsonl", content);

test.for<[string, Shape]>([
  ["Hugging Face's shape", (en, de) => ({ id: "7", translation: { de, en, fr: "Non." } })],
  ["flat keys", (en, de) => ({ deu_Latn: de, English: en, score: 0.5 })],
  ["source and target", (en, de) => ({ target: de, source: en, source_lang: "en" })],
  ["another outer key", (en, de) => ({ pair: { de, en } })],
  ["lists of two", (en, de) => [en, de]],
])("JSON Lines with %s are read, whatever the file is called", async ([, shape]) => {
  for (const name of ["a.jsonl", "a.json", "a"])
    expect(await read(fileOf(name, linesOf(shape)), "en-de")).toEqual(PAIRS);
});

test("the order of two keys gives the direction, and more need --pair", async () => {
  expect(await languagesOf(jsonl(linesOf((en, de) => ({ translation: { de, en } }))))).toEqual({
    source: "de",
    target: "en",
  });
  await expect(read(jsonl(linesOf((en, de) => ({ en, de, fr: "" }))))).rejects.toThrow("(en, de, fr). Choose two");
});

test("other keys are listed, and then named with --columns", async () => {
  const path = jsonl(linesOf((ours, theirs) => ({ data: { theirs }, ours })));
  await expect(read(path, "en-de")).rejects.toThrow(/"data\.theirs", "ours".*--columns/);
  for (const columns of ["ours,data.theirs", "ours,theirs"])
    expect(await read(path, "en-de", { columns })).toEqual(PAIRS);
  await expect(read(path, "en-de", { columns: "ours,constructor" })).rejects.toThrow("do not include");
});

test("a missing or null sentence is empty, and a number is text", async () => {
  expect(await read(jsonl('{"en":"one"}\n{"en":null,"de":"zwei"}\n{"en":"10","de":10}\n'), "en-de")).toEqual([
    ["one", ""],
    ["", "zwei"],
    ["10", "10"],
  ]);
});

test.for([
  ['{"en":"c","de":"d', "line 1201: this line is cut off"],
  ['[{"en":"c","de":"d"}]', "line 1201: this line is not one record"],
  ['{"en":"c","de":["d"]}', 'line 1201: "de" is not text'],
  [`{"en":"c","de":"d","x":[${"[],".repeat(100_000)}0]}`, "line 1201: this line is not one record"],
])("a faulty record is refused at its line (%#)", async ([line, message]) => {
  await expect(read(jsonl('{"en":"a","de":"b"}\n'.repeat(1200) + line))).rejects.toThrow(message);
});
