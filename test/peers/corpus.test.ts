import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readCleanPairs } from "../../src/corpus/clean.ts";
import { readAllLines } from "../../src/files/lines.ts";
import { sharedData } from "../support/peers.ts";

const EN_DE = { source: "en", target: "de" };

test.for<[string, number, number]>([
  ["multi30k/train", 29_000, 0],
  ["multi30k/val.de", 1014, 0],
  ["newstest/en-de/newstest2014", 3003, 0],
  ["news-commentary/sample", 9969, 31],
])("%s has its published number of pairs", async ([path, kept, empty], context) => {
  const { pairs, dropped } = await readCleanPairs([sharedData(context, path)], EN_DE);
  expect([pairs.length, dropped.empty]).toEqual([kept, empty]);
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
  const { pairs } = await readCleanPairs([path], undefined);
  expect(pairs.length).toBe(165_462);
  const quoted = (row: string): boolean => row.includes('"');
  expect(pairs.map((pair) => pair.join("\t")).filter(quoted)).toEqual(rows.filter(quoted));
});

test("an Anki file loses its byte-order mark and its credits column", async (context) => {
  const { pairs } = await readCleanPairs([sharedData(context, "corpus-files/anki-3-columns.tsv")], undefined);
  expect(pairs.length).toBe(292);
  expect(pairs.flat().filter((sentence) => /\ufeff|CC-BY/.test(sentence))).toEqual([]);
});
