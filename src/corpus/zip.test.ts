import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ENGLISH, fileOf, GERMAN, PAIRS, ROWS, read, rowsOf, SWAPPED, zipOf } from "../../test/support/corpora.ts";
import { readBytes } from "../files/bytes.ts";
import { languagesOf } from "./corpus.ts";

const OPUS = {
  README: "Corpus Name: Harbour",
  LICENSE: "CC0",
  "Harbour.de-en.de": GERMAN,
  "Harbour.de-en.en": ENGLISH,
  "Harbour.de-en.ids": "1\n2\n",
  "Harbour.de-en.xml": "<cesAlign/>",
};

test("a zip from OPUS is read in the direction asked for, and asks for one", async () => {
  const path = fileOf("de-en.txt.zip", zipOf(OPUS));
  expect(await read(path, "en-de")).toEqual(PAIRS);
  expect(rowsOf(await read(path, "de-en"))).toBe(SWAPPED);
  await expect(read(path)).rejects.toThrow("--pair de-en or --pair en-de");
  await expect(read(path, "en-fr")).rejects.toThrow("Harbour.de-en.fr");
});

test("a zip from Anki states its languages, and can be turned round", async () => {
  const path = fileOf("deu-eng.zip", zipOf({ "_about.txt": "About", "deu.txt": ROWS }));
  expect(await read(path)).toEqual(PAIRS);
  expect(await languagesOf(path)).toEqual({ source: "en", target: "de" });
  expect(rowsOf(await read(path, "de-en"))).toBe(SWAPPED);
});

test("a zip may have any name, and hold folders, gzipped files and what macOS and Windows add", async () => {
  const files = { "data/": "", "data/a.tsv.gz": gzipSync(ROWS), "__MACOSX/data/._a.tsv.gz": "", ".DS_Store": "" };
  expect(await read(fileOf("download", zipOf({ ...files, "data/desktop.ini": "" })))).toEqual(PAIRS);
});

test("one of several corpora is named by its path inside the zip", async () => {
  const path = fileOf("all.zip", zipOf({ "a/train.en": ENGLISH, "a/train.de": GERMAN, "test.tsv": ROWS }));
  await expect(read(path, "en-de")).rejects.toThrow(`Name one of ${path}/a/train, ${path}/test.tsv.`);
  for (const inner of ["a/train", "a/train.de", "test.tsv"])
    expect(await read(`${path}/${inner}`, "en-de")).toEqual(PAIRS);
  await expect(read(`${path}/valid.tsv`)).rejects.toThrow("valid.tsv does not exist");
});

test("a zip cut anywhere, or with a wrong checksum, is never read as a shorter corpus", async () => {
  const whole = zipOf({ "a.tsv": ROWS });
  const changed = Buffer.from(whole);
  changed[changed.indexOf("PK\x01\x02") + 16] ^= 1;
  const cuts = [0, 3, 40, whole.length - 30, whole.length - 1].map((length) => whole.subarray(0, length));
  for (const bytes of [changed, zipOf({ "a.tsv": ROWS }, { statedSize: 10 }), ...cuts]) {
    await expect(read(fileOf("a.zip", bytes))).rejects.toThrow("a.zip is a cut-off or damaged zip archive");
  }
});

test.for<[string, () => Buffer, string]>([
  ["a password", () => zipOf({ "a.tsv": ROWS }, { flags: 1 }), "a.tsv has a password"],
  ["no corpus", () => zipOf({ README: "Nothing" }), "holds no corpus"],
  ["a workbook", () => zipOf({ "[Content_Types].xml": "", "xl/workbook.xml": "" }), "Save it as CSV"],
  ["a file past the size limit", () => zipOf({ "a.tsv": ROWS }, { statedSize: 2 ** 30 }), "over 100 times its size"],
  ["a fault in a file", () => zipOf({ "a.jsonl": '["a", "b"]\n{' }), "a.zip/a.jsonl, line 2"],
])("a zip with %s is refused", async ([, make, message]) => {
  await expect(read(fileOf("a.zip", make()))).rejects.toThrow(message);
});

test("gzip may expand without bound up to 100 MiB, and past that is refused before it is parsed", async () => {
  const mebibyte = gzipSync(Buffer.alloc(2 ** 20, "a"));
  const chunksOf = (mebibytes: number) => readBytes(fileOf("a.gz", Buffer.concat(Array(mebibytes).fill(mebibyte))));
  let unpacked = 0;
  for await (const chunk of chunksOf(100)) unpacked += chunk.length;
  expect(unpacked).toBe(100 * 2 ** 20);
  await expect(chunksOf(101).next()).rejects.toThrow("unpacks to over 100 MiB and over 100 times its size");
});

test("a zip from Windows PowerShell has backslashes in its names", async () => {
  const path = fileOf("a.zip", zipOf({ "data\\": "", "data\\a.tsv": ROWS }));
  expect(await read(`${path}/data/a.tsv`)).toEqual(PAIRS);
});
