import { describe, expect, it } from "vitest";
import { generatePairs } from "../../../demo/grammar.ts";
import { run } from "../../../test/support/cli.ts";
import { folderOf } from "../../../test/support/corpora.ts";
import { scratchFolder } from "../../../test/support/folders.ts";
import { refusal, trainSmall } from "../../../test/support/runs.ts";
import { inspect } from "../inspect.ts";
import { turnedPair } from "../pair.ts";
import { Sample } from "./sample.ts";
import { wordsOf } from "./words.ts";

const GOOD = generatePairs(600, 2);

const cipher = (text, first, step = 1) =>
  text.toLowerCase().replace(/\p{L}/gu, (letter) => String.fromCharCode(first + ((letter.charCodeAt(0) * step) % 26)));
/** Languages that no detector knows: one in Georgian letters, and one of two Han characters a word, with no spaces. */
const georgian = (text) => cipher(text, 0x10d0);
const han = (text) =>
  text.replace(/\p{L}+ ?/gu, (word) => {
    const number = [...word.trim().toLowerCase()].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
    return String.fromCharCode(0x4e00 + (number % 997), 0x6000 + (number % 1009));
  });

const shifted = (pairs, lines, from = 0) =>
  pairs.map(([source], i) => [source, pairs.at((i < from ? i : i + lines) % pairs.length)[1]]);

/** Every other pair of the first 240 is spoilt, 30 in each way. */
function noisy(pairs) {
  const spoilers = [
    ([source]) => [source, `${source.toUpperCase()}!`],
    ([source], i) => [source, i % 16 < 8 ? pairs[i + 301][0] : cipher(GOOD[i][1], 0x61, 7)],
    turnedPair,
    ([source], i) => [source, pairs[i + 1][1]],
  ];
  return pairs.map((pair, i) => (i < 240 && i % 2 === 0 ? spoilers[(i / 2) % 4](pair, i) : pair));
}

async function filtered(corpus, options = {}) {
  const kept = [];
  const found = await inspect(corpus, {
    maxRatio: 0,
    filter: true,
    onPairs: (pairs) => kept.push(...pairs),
    ...options,
  });
  return { ...found, keptPairs: new Set(kept.map(String)) };
}

it.each([
  ["en-de", GOOD],
  ["aa-bb", GOOD.map(([english, german]) => [georgian(english), han(german)])],
])("counts each kind of noise in %s, and keeps the good pairs", async (pair, good) => {
  const corpus = noisy(good);
  const { dropped, droppedExamples, keptPairs, faults } = await filtered(corpus, { pair });
  for (const kind of ["copied", "wrongLanguage", "swapped", "shifted"])
    expect(Math.abs(dropped[kind] - 30), kind).toBeLessThan(8);
  expect([droppedExamples.copied[0], droppedExamples.swapped[0], faults]).toEqual([corpus[0], corpus[4], []]);
  expect(good.filter((each, i) => each === corpus[i] && !keptPairs.has(String(each))).length).toBeLessThan(8);
  expect(corpus.filter((each, i) => each !== good[i] && keptPairs.has(String(each))).length).toBeLessThan(10);
});

it("drops nothing from a clean corpus, nor a name that is the same on both sides", async () => {
  expect((await filtered([...GOOD, ["Nelson Mandela", "Nelson Mandela"]])).kept).toBe(601);
});

it("keeps the minority, when the majority is what is swapped", async () => {
  const { keptPairs } = await filtered(
    GOOD.map((pair, i) => (i % 4 === 0 ? pair : turnedPair(pair))),
    { pair: "en-de" },
  );
  expect([keptPairs.size, keptPairs.has(String(GOOD[0]))]).toEqual([150, true]);
});

it("says when it has too little to go by", async () => {
  const notices = [];
  const onNotice = (notice) => notices.push(notice);
  expect((await filtered(noisy(GOOD).slice(0, 16), { onNotice })).dropped).toMatchObject({ copied: 2, shifted: 0 });
  expect((await filtered(shifted(GOOD, 250), { onNotice })).kept).toBe(600);
  expect(notices).toEqual([expect.stringContaining("finds only copies"), expect.stringContaining("cannot tell")]);
});

describe("without the filter", () => {
  const faultsOf = async (corpus, pair) =>
    (await inspect(corpus, { pair, onPairs() {} })).faults.map(({ message }) => message);
  const unknown = GOOD.map((pair) => pair.map(georgian));
  const byLength = GOOD.toSorted((a, b) => a[0].length - b[0].length);

  it.each([
    ["it runs from de to en, but is read as en to de", GOOD.map(turnedPair), "en-de"],
    ["it runs from en to qaa", GOOD.map(([english, german]) => [english, cipher(german, 0x61, 7)]), "qaa-en"],
    ["it runs from xmf to am", GOOD.map((pair) => [georgian(pair[0]), cipher(pair[1], 0x1200)]), "am-xmf"],
    ["it runs the other way from The list", [unknown.slice(0, 300), unknown.slice(300).map(turnedPair)], "src-tgt"],
    ["throughout, a translation stands 1 line above", shifted(GOOD, 1), undefined],
    ["throughout, a translation stands 7 lines below", shifted(unknown, -7), undefined],
    ["in about 200 pairs, starting near pair 401", shifted(GOOD, 2, 400), undefined],
    [
      "1 line above",
      shifted(
        byLength.slice(100, 400).map((pair) => pair.map((text) => text.padEnd(90, "."))),
        1,
      ),
      undefined,
    ],
  ])("names a corpus where %s", async (message, corpus, pair) => {
    expect(await faultsOf(corpus, pair)).toEqual([expect.stringContaining(message)]);
  });

  it("names no sound corpus", async () => {
    for (const corpus of [byLength, [unknown.slice(0, 300), unknown.slice(300)]])
      expect(await faultsOf(corpus, "en-de")).toEqual([]);
  });

  it("the command shows what it would drop", async () => {
    const folder = folderOf({
      "a.tsv": noisy(GOOD)
        .map((pair) => `${pair.join("\t")}\n`)
        .join(""),
    });
    const { stdout } = await run(folder, "inspect a.tsv --max-ratio 0");
    expect(stdout).toContain("Read 600 pairs and kept 600");
    expect(stdout).toContain(`--filter would leave out 30 pairs with the sides swapped.\n  source  ${GOOD[4][1]}\n`);
  });
});

it("trains on what is left, resumes, and refuses a corpus that is wholly noise", async () => {
  const [out, options] = [scratchFolder(), { corpus: noisy(GOOD), filter: true, steps: 1, validation: false }];
  expect((await trainSmall(out, options)).notices).toContain("Left out 30 pairs with the sides swapped.");
  expect((await trainSmall(out, { ...options, steps: 2 })).steps).toBe(2);
  const train = (corpus) => refusal(trainSmall(scratchFolder(), { ...options, corpus }));
  expect(await train(shifted(GOOD, 1))).toMatch(/The filter kept no pair.*seems shifted/);
  expect(await train(GOOD.map(turnedPair))).toMatch(/The filter kept no pair.*seems swapped/);
});

it("samples evenly, within its bound", () => {
  const sample = new Sample(1000);
  for (let i = 0; i < 50_000; i++) sample.offer([String(i), ""]);
  const early = sample.pairs.filter(([i]) => Number(i) < 25_000).length;
  expect(sample.pairs.length).toSatisfy((length) => length > 800 && length <= 1000);
  expect(early / sample.pairs.length).toBeCloseTo(0.5, 1);
});

it("finds words in any script", () => {
  expect(wordsOf("Où est-il? 12 東京です ไม่มี नमस्ते")).toEqual([
    "où",
    "est",
    "il",
    "?",
    "12",
    "東",
    "京",
    "です",
    "ไ",
    "ม่",
    "มี",
    "नमस्ते",
  ]);
});
