import { expect, it } from "vitest";
import { Batches } from "./batches.ts";
import { Mixture } from "./mixture.ts";

/** Each part is one block, and each example is its own number. */
function mixtureOf(sizes, weighting, directions = sizes.map(() => 0)) {
  const firstOf = (part) => sizes.slice(0, part).reduce((a, b) => a + b, 0);
  const corpus = {
    length: firstOf(sizes.length),
    at: (index) => ({ source: [index], target: [index] }),
    spanOf: (part) => ({ first: firstOf(part), count: sizes[part], targetTokens: sizes[part] }),
  };
  const parts = sizes.map((_, i) => ({ corpus: i, direction: directions[i], blocks: [i, i + 1] }));
  return new Mixture(corpus, parts, weighting);
}

function timesSeen(mixture, epochs) {
  const seen = [];
  const batches = new Batches(mixture, 1, 1);
  for (let cursor = { epoch: 0, index: 0 }; cursor.epoch < epochs; ) {
    const { batch, next } = batches.from(cursor);
    seen[batch[0].source[0]] = (seen[batch[0].source[0]] ?? 0) + 1;
    cursor = next;
  }
  return seen;
}

it("shows each pair as often as its corpus's weight says, even a fraction", () => {
  const mixture = mixtureOf([100, 10, 6], { weights: [0.25, 3, 1.5] });
  expect([mixture.length, mixture.targetTokens]).toEqual([64, 64]);
  expect(timesSeen(mixture, 4)).toEqual([...Array(100).fill(1), ...Array(10).fill(12), ...Array(6).fill(6)]);
});

it("takes a fraction from all over a sorted corpus", () => {
  const seen = Object.keys(timesSeen(mixtureOf([1000], { weights: [0.1] }), 1)).map(Number);
  const inTenths = Array.from({ length: 10 }, (_, tenth) => seen.filter((i) => Math.floor(i / 100) === tenth).length);
  for (const count of inTenths) expect(Math.abs(count - 10)).toBeLessThan(5);
});

it.each([
  [1, 1 / 33],
  [undefined, 1 / 3],
  [1e9, 1 / 2],
])("at the temperature %s gives a direction of a 32nd of the size the share %f", (temperature, share) => {
  expect(mixtureOf([2000, 1200, 100], { temperature }, [0, 0, 1]).shareOf(1)).toBeCloseTo(share, 4);
});

it("refuses an epoch that would not fit in memory", () => {
  expect(() => mixtureOf([1000], { weights: [1e9] })).toThrow("Only their ratios matter");
});
