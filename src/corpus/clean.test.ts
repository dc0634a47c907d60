import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileOf, folderOf, PAIRS, ROWS } from "../../test/support/corpora.ts";
import { scratchFolder } from "../../test/support/folders.ts";
import { CleanCorpus, type CleaningOptions, VALIDATION_CLEANING } from "./clean.ts";
import { type Corpus, languagesOf, type Pair } from "./corpus.ts";
import { PairSet } from "./pair-set.ts";

const tsv = (content: string): string => fileOf("pairs.tsv", content);
const NO_NOISE = { copied: 0, wrongLanguage: 0, swapped: 0, shifted: 0 };

const cleaned = (corpora: Corpus[], options: CleaningOptions = {}) => new CleanCorpus(corpora, options).all();

const FAULTY: Record<string, Pair> = {
  empty: ["\0", "This side is a good deal longer than three times fifteen characters."],
  tooLong: ["a".repeat(2001), "b".repeat(2000)],
  lopsided: ["Yes.", "Ja, und dazu kommt noch ein ganzer Satz, der im Original fehlt."],
  duplicate: [`${PAIRS[0][0]} `, PAIRS[0][1].normalize("NFD")],
};

test("each reason is counted over all corpora, and again in each pass", async () => {
  const corpus = new CleanCorpus([tsv(`${ROWS}alone\n`), Object.values(FAULTY)], {});
  for (const _ of [1, 2]) {
    expect(await corpus.all()).toEqual(PAIRS);
    expect(corpus.counts).toEqual({
      read: 7,
      kept: 2,
      dropped: { ...NO_NOISE, empty: 2, tooLong: 1, lopsided: 1, duplicate: 1 },
    });
  }
  expect(corpus.describe().join("\n")).toMatch(
    /^Read 7 pairs.\n.*2 pairs.*empty.*\n.*2,000.*\n.*3 times.*\n.*-duplicates/,
  );
});

test.for<[string, CleaningOptions]>([
  ["empty", { keepEmpty: true }],
  ["tooLong", { maxCharacters: 0 }],
  ["tooLong", { maxCharacters: 2001 }],
  ["lopsided", { maxRatio: 0 }],
  ["lopsided", { maxRatio: 5 }],
  ["duplicate", { keepDuplicates: true }],
])("the rule for %s alone yields to %o", async ([reason, options]) => {
  const corpus = new CleanCorpus([PAIRS, Object.values(FAULTY)], options);
  await corpus.all();
  expect(corpus.counts.dropped).toEqual({ ...NO_NOISE, empty: 1, tooLong: 1, lopsided: 1, duplicate: 1, [reason]: 0 });
});

test("validation text loses only its empty pairs", async () => {
  expect((await cleaned([PAIRS, Object.values(FAULTY)], VALIDATION_CLEANING)).length).toBe(5);
});

test("short pairs, and those in dense scripts, are not lopsided", async () => {
  const english = "The international community should strengthen its cooperation on environmental protection.";
  const good: Pair[] = [
    ["Bye!", "Auf Wiedersehen und bis zum nächsten Mal!"],
    [english, "国际社会应加强环保合作。"],
    ["国際社会は環境保護の協力を強めるべきだ。", english],
    [english, "국제 사회는 환경 보호 협력을 강화해야 한다."],
  ];
  expect(await cleaned([[...good, [english, "好。"]]])).toEqual(good);
});

test("the set of pairs tells like ones apart, and forgets none as it grows", () => {
  const pairs = Array.from({ length: 100_000 }, (_, i): Pair => [`line ${i % 1000}`, `${Math.floor(i / 1000)}`]);
  pairs.push(["ab", "c"], ["a", "bc"], ["c", "ab"], ["abc", ""], ["", "abc"], ["abc\0", ""], ["", ""]);
  const set = new PairSet();
  expect(pairs.filter((pair) => !set.add(pair))).toEqual([]);
  expect(pairs.filter((pair) => set.add(pair))).toEqual([]);
});

test("control characters become spaces, colour codes go, and joiners stay", async () => {
  const source = "\x1b[1;32ma\rb\nc\td\fe\u0085f\u2028g\u2029h\0";
  expect(await cleaned([[[source, "👩\u200d🚀\u00a0!"]]])).toEqual([["a b c d e f g h", "👩\u200d🚀\u00a0!"]]);
});

test("the first file that states a direction sets it for later ones", async () => {
  const corpus = new CleanCorpus([tsv("en\tde\none\teins\n"), fileOf("a.jsonl", '{"de":"zwei","en":"two"}')], {});
  expect((await corpus.all()).map(String)).toEqual(["one,eins", "two,zwei"]);
  expect(corpus.languages).toEqual({ source: "en", target: "de" });
});

test("a corpus with no usable pair is named with the reasons, unless it only repeats another", async () => {
  const path = tsv("one\t\ntwo\t\n");
  await expect(cleaned([PAIRS, path])).rejects.toThrow(`${path} has no usable pair. Left out 2 pairs with an empty`);
  expect(await cleaned([PAIRS, PAIRS])).toEqual(PAIRS);
  expect(() => cleaned([])).toThrow("No corpus");
});

test("reading stops when it is aborted", async () => {
  const signal = AbortSignal.abort(new Error("stopped"));
  await expect(new CleanCorpus([tsv(ROWS)], {}, signal).all()).rejects.toThrow("stopped");
});

test("a parallel corpus that is named by both of its sides is read once", async () => {
  const stem = join(folderOf({ "train.en": "one\n", "train.de": "eins\n" }), "train");
  const options = { languages: { source: "en", target: "de" }, keepDuplicates: true };
  expect(await cleaned([`${stem}.de`, `${stem}.en`], options)).toEqual([["one", "eins"]]);
});

test.skipIf(process.platform === "win32")("a pipe is opened only to be read", async () => {
  const path = join(scratchFolder(), "pipe");
  execFileSync("mkfifo", [path]);
  expect(await languagesOf(path)).toBeUndefined();
  expect((await Promise.all([cleaned([path]), writeFile(path, ROWS)]))[0]).toEqual(PAIRS);
});
