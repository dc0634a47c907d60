import { expect, it } from "vitest";
import { WordCounts } from "./word-counts.ts";

it("thins rare words to a fair sample, whatever their order, and keeps common ones as they are", async () => {
  const sentences = Array.from({ length: 20_000 }, (_, i) => `the word${i + 10_000}`);
  const words = await WordCounts.of(sentences);
  expect(await words.thinned(1e6)).toBe(words);

  const thinned = new Map(await words.thinned(20_000));
  expect(new Map(await (await WordCounts.of(sentences.toReversed())).thinned(20_000))).toEqual(thinned);
  expect(thinned.get("▁the")).toBe(20_000);
  expect([...thinned.keys()].join("").length).toBeLessThan(21_000);
  expect([...thinned.values()].reduce((a, b) => a + b) / 40_000).toBeCloseTo(1, 1);
});
