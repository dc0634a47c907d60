import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { changeFile, flipLastBit } from "../../../test/support/runs.ts";
import { blocksOf, CorpusCache, entryName } from "./cache.ts";

const BLOCKS = [new Uint8Array(100).fill(1), new Uint8Array(300).fill(2)];
const [A, B, C] = ["a", "b", "c"].map((key) => entryName("ids", key));
let folder: string;
let notices: string[];

beforeEach(() => {
  vi.stubEnv("DRAGOMAN_CACHE", scratchFolder());
  folder = join(process.env.DRAGOMAN_CACHE, "corpora");
  notices = [];
});
afterEach(() => vi.unstubAllEnvs());

const cache = (mostBytes?) => new CorpusCache((line) => notices.push(line), undefined, mostBytes);
const age = (name, days) => utimesSync(join(folder, name), 0, Date.now() / 1000 - days * 86_400);

async function entry(name) {
  const file = await cache().open(name);
  const blocks = file && [...blocksOf(file)];
  file?.close();
  return blocks;
}

it("keeps one whole entry when several write it at once", async () => {
  await Promise.all([1, 2, 3].map(() => cache().keep(A, BLOCKS)));
  expect([await entry(A), await entry(B), readdirSync(folder), notices]).toEqual([BLOCKS, undefined, [A], []]);
});

it.each([
  ["a flipped bit", (bytes) => bytes.with(50, 0)],
  ["a wrong checksum", flipLastBit],
  ["a wrong length", (bytes) => bytes.with(3, 200)],
  ["its end cut off", (bytes) => bytes.subarray(0, 408)],
  ["only zeros", (bytes) => bytes.fill(0)],
  ["nothing in it", () => ""],
])("passes over an entry with %s, and makes it again", async (_, damage) => {
  await cache().keep(A, BLOCKS);
  changeFile(join(folder, A), damage);
  expect([await entry(A), notices]).toEqual([undefined, [expect.stringContaining("is damaged")]]);
  await cache().keep(A, BLOCKS);
  expect(await entry(A)).toEqual(BLOCKS);
});

it("says once that it cannot be written", async () => {
  writeFileSync(folder, "a file in the way");
  const one = cache();
  for (const name of [A, B]) await one.keep(name, BLOCKS);
  expect([await entry(A), notices]).toEqual([undefined, [expect.stringContaining("DRAGOMAN_CACHE")]]);
});

it("drops the entry that was used least lately, which stays readable while it is open", async () => {
  for (const name of [A, B]) await cache().keep(name, BLOCKS);
  const open = await cache().open(B);
  age(A, 2);
  age(B, 1);
  await entry(A);
  await cache(1000).keep(C, BLOCKS);
  expect(readdirSync(folder).sort()).toEqual([A, C].sort());
  expect([...blocksOf(open)]).toEqual(BLOCKS);
  open.close();
});

it("drops what is a month old, but neither the newest entry nor a file of someone else's", async () => {
  await cache().keep(A, BLOCKS);
  for (const name of ["notes.txt", `${B}.1.unfinished`]) writeFileSync(join(folder, name), "x");
  for (const name of readdirSync(folder)) age(name, 31);
  await cache().keep(B, BLOCKS);
  expect(readdirSync(folder).sort()).toEqual([B, "notes.txt"]);
  await cache(1).keep(C, BLOCKS);
  expect(readdirSync(folder).sort()).toEqual([C, "notes.txt"]);
});
