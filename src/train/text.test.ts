import { expect, it } from "vitest";
import { PAIRS } from "../../test/support/runs.ts";
import { readRunText } from "./text.ts";

async function read(pairs, valid?) {
  const notices = [];
  const text = await readRunText({ corpora: [pairs], valid, validation: true, notify: (line) => notices.push(line) });
  return { ...text, notices: notices.join("\n") };
}

it("holds out sentences together with their other translations, and loses no pair", async () => {
  const pairs = [...PAIRS, ...PAIRS.slice(0, 150).map(([source]) => [source, "Anders gesagt."])];
  const { training, validation } = await read(pairs);
  const held = new Set(validation.map(([source]) => source));
  expect(held.size).toBeGreaterThan(20);
  expect(training.filter(([source]) => held.has(source))).toEqual([]);
  expect([...training, ...validation].sort()).toEqual(pairs.toSorted());
});

it("counts validation sentences that stand in the training text", async () => {
  expect((await read(PAIRS.slice(0, 100), PAIRS.slice(97, 120))).notices).toContain("holds 3 validation sentences");
  expect((await read(PAIRS.slice(0, 100), PAIRS.slice(100))).notices).not.toContain("flatters");
});

it("says so when a corpus repeats itself too much for a clean hold-out", async () => {
  const { notices } = await read(Array.from({ length: 200 }, (_, i) => PAIRS[i % 5]));
  expect(notices).toContain("holds 20 validation sentences");
});

it("holds nothing out of a handful of pairs", async () => {
  expect(await read(PAIRS.slice(0, 5))).toMatchObject({ training: PAIRS.slice(0, 5), validation: [] });
});
