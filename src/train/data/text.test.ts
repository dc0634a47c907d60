import { expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../../../test/support/folders.ts";
import { PAIRS } from "../../../test/support/runs.ts";
import { BlockFile } from "../../files/block-file.ts";
import { readRunText } from "./text.ts";
import { pairsOf } from "./text-blocks.ts";

async function read(pairs, valid?, changes = {}) {
  const notices = [];
  const copy = BlockFile.scratch(scratchFolder());
  onTestFinished(() => copy.close());
  const request = { corpora: [pairs], valid, validation: true, corpusOptions: { keepDuplicates: true } };
  const text = await readRunText({ ...request, ...changes, notify: (line) => notices.push(line) }, copy);
  const blocks = Array.from({ length: text.training.blocks }, (_, i) => [...pairsOf(text.training.block(i))]);
  return { ...text, blocks, training: blocks.flat(), notices: notices.join("\n") };
}

const numbered = (count, word = "Sentence") =>
  Array.from({ length: count }, (_, i) => [`${word} number ${i}.`, `Übersetzung 🎉 Nummer ${i}.`]);

it("holds out sentences together with their other translations, and loses no pair", async () => {
  const pairs = [...numbered(10_000), ...numbered(10_000).map(([source]) => [source, "Anders gesagt."])];
  const { blocks, training, validation, fingerprints } = await read(pairs);
  const held = new Set(validation.map(([source]) => source));
  expect([blocks.length > 2, held.size, validation.length]).toEqual([true, 200, 400]);
  expect(training).toEqual(pairs.filter(([source]) => !held.has(source)));
  expect(validation).toEqual(pairs.filter(([source]) => held.has(source)));
  expect(fingerprints.training.pairs).toBe(19_600);
});

it("holds out the same sentences, from all over the corpus, whatever its order", async () => {
  const pairs = numbered(20_000);
  const { validation } = await read(pairs);
  expect((await read(pairs.toReversed())).validation).toEqual(validation.toReversed());
  const early = validation.filter(([source]) => Number(/\d+/.exec(source)) < 10_000);
  expect(Math.abs(early.length - 200)).toBeLessThan(40);
});

it("leaves a sentence with very many translations in the training text", async () => {
  const pairs = numbered(30).flatMap(([source]) => numbered(11).map(([, target]) => [source, target]));
  const { validation, notices } = await read(pairs);
  expect([validation, notices]).toEqual([[], expect.stringContaining("too few different sentences")]);
});

it("counts validation sentences that stand in the training text", async () => {
  const pairs = numbered(120);
  expect((await read(pairs.slice(0, 100), pairs.slice(97))).notices).toContain("holds 3 validation sentences");
  expect((await read(pairs.slice(0, 100), pairs.slice(100))).notices).not.toContain("flatters");
});

it("counts a validation pair's target too, if a direction translates from it", async () => {
  const [forth, back] = [
    { source: "en", target: "de" },
    { source: "de", target: "en" },
  ];
  const noticesOf = async (directions) =>
    (await read(numbered(100), numbered(3, "Phrase"), { couples: [forth], directions })).notices;
  expect(await noticesOf([forth, back])).toContain("holds 3 validation sentences");
  expect(await noticesOf([forth])).not.toContain("flatters");
});

it("holds nothing out of a handful of pairs", async () => {
  expect(await read(PAIRS.slice(0, 5))).toMatchObject({ training: PAIRS.slice(0, 5), validation: [] });
});

it("keeps the validation text of every couple of languages out of back-translated pairs", async () => {
  const couples = [
    { source: "en", target: "de" },
    { source: "de", target: "fr" },
  ];
  const corpora = [[["Yes.", "Ja."]], [["Nein.", "Non."]]];
  const valid = [[["Thanks.", "Danke."]], [["Bitte.", "De rien."]]];
  async function* batches() {
    yield ["Danke.", "Bitte.", "Hallo."].map((sentence) => ["Hello.", sentence]);
  }
  const { training } = await read([], valid, { corpora, couples, synthetic: [{ parts: 1, batches }] });
  expect(training).toEqual([...corpora.flat(), ["Hello.", "Hallo."]]);
});
