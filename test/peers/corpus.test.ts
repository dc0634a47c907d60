import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { CleanCorpus } from "../../src/corpus/clean.ts";
import { inspect } from "../../src/corpus/inspect.ts";
import { readAllLines } from "../../src/files/lines.ts";
import { ENGLISH, folderOf, GERMAN, PAIRS, read } from "../support/corpora.ts";
import { sharedData } from "../support/peers.ts";

test.for<[string, number, number]>([
  ["multi30k/train", 29_000, 0],
  ["multi30k/val.de", 1014, 0],
  ["newstest/en-de/newstest2014", 3003, 0],
  ["news-commentary/sample", 10_000, 31],
  ["tatoeba/train.tsv.gz", 165_462, 0],
])("%s has its published number of pairs, and hardly any is lopsided", async ([path, pairs, empty], context) => {
  // Taking the pairs spares the survey of what a filter would drop.
  const { read, dropped } = await inspect(sharedData(context, path), { pair: "en-de", onPairs: () => {} });
  expect([read, dropped.empty]).toEqual([pairs, empty]);
  expect(dropped.lopsided).toBeLessThan(pairs / 500);
});

test("News Commentary's mixed line ends keep its sides aligned", async (context) => {
  const sides = ["en", "de"].map((side) => readAllLines(sharedData(context, `news-commentary/sample.${side}.gz`)));
  const lines = await Promise.all(sides);
  expect(lines.map((side) => side.length)).toEqual([10_000, 10_000]);
  expect(lines.flat().filter((line) => line.endsWith("\r"))).toEqual([]);
});

test("Tatoeba's quoted speech is read as it stands", async (context) => {
  const path = sharedData(context, "tatoeba/train.tsv.gz");
  const rows = gunzipSync(readFileSync(path)).toString().normalize("NFC").trimEnd().split("\n");
  const quoted = (row: string): boolean => row.includes('"');
  expect((await read(path)).map((pair) => pair.join("\t")).filter(quoted)).toEqual(rows.filter(quoted));
});

test("an English-Chinese Anki file loses its byte-order mark and its credits, and no pair", async (context) => {
  const pairs = await new CleanCorpus([sharedData(context, "corpus-files/anki-3-columns.tsv")], {}).all();
  expect(pairs.length).toBe(292);
  expect(pairs.flat().filter((sentence) => /\ufeff|CC-BY/.test(sentence))).toEqual([]);
});

test("Hugging Face's JSON Lines give each record's two sentences", async (context) => {
  const path = sharedData(context, "corpus-files/hugging-face.jsonl");
  const records = readFileSync(path, "utf8").trim().split("\n");
  const expected = records.map((line) => JSON.parse(line).translation).map(({ en, de }) => [en.trim(), de.trim()]);
  expect(await read(path, "en-de")).toEqual(expected);
});

test.for<[string, string | undefined, number, RegExp]>([
  ["ImportTest1A", undefined, 2, /^Second segment with .*\|Second segment avec/],
  ["ImportTest1C", "en-ja", 3, /^Third .* US English\|Third .* Japanese$/],
  ["ImportTest1J_many", "en-US-en-GB", 2, /^Second .* US English\|Second .* UK English$/],
  ["ImportTest2A", "fr-en", 7, /^Du texte [^<]* délimitée\.\|Some text [^<]* highlighted\.$/],
  ["test-SMP", undefined, 1, /^\p{L}{3}\|\p{L}{3}$/u],
  ["test-level2", "en-be", 4, /^3 xx\|tr$/],
])("OmegaT's %s.tmx is read", async ([name, pair, count, last], context) => {
  const { kept } = await inspect(sharedData(context, `corpus-files/${name}.tmx`), { pair });
  const pairs = await read(sharedData(context, `corpus-files/${name}.tmx`), pair);
  expect(kept).toBe(count);
  expect(pairs[count - 1].join("|")).toMatch(last);
});

test.for(["-0", "-9", "-fz"])("an archive made by zip %s is read", async (flag, context) => {
  if (spawnSync("zip", ["-v"]).error) context.skip("zip is not installed");
  const folder = folderOf({ "a.en": ENGLISH.repeat(999), "a.de": GERMAN.repeat(999) });
  execFileSync("zip", ["-q", flag, "a.zip", "a.en", "a.de"], { cwd: folder });
  expect(await read(join(folder, "a.zip"), "en-de")).toEqual(Array(999).fill(PAIRS).flat());
});
