import { expect, it } from "vitest";
import { listsOfSize } from "./lists.ts";

const SIZE = 200;
const [END, UNKNOWN] = [0, 1];
const side = { size: SIZE, endToken: END, unknownToken: UNKNOWN };

/** Targets 2 to 9 are likely anywhere. Source s has the targets from s on, with falling scores. */
const prospects = {
  anywhere: Float64Array.from({ length: SIZE }, (_, token) => (token >= 2 && token < 10 ? 1 : 0)),
  forEach(source, take) {
    for (let target = SIZE - 1; target >= source; target--) take(target, 0.9 ** (target - source));
  },
};

const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);

async function listsFor(size) {
  const sizing = { size, sample: [20, 100], closing: [END, 11] };
  const { offsets, targets } = await listsOfSize(prospects, { source: side, target: side }, sizing);
  return range(0, SIZE).map((token) => [...targets.subarray(offsets[token], offsets[token + 1])]);
}

it("fills a sentence's size with the common tokens, and each word's best", async () => {
  const lists = await listsFor(30);
  expect(lists[END]).toEqual(range(0, 10));
  expect([lists[20], lists[100]]).toEqual([range(20, 30), range(100, 110)]);
  expect(lists[5]).toEqual(range(10, 15));
  expect(lists[11]).toEqual([]);
});

it("keeps only the best 64 of a word's, however many are wanted", async () => {
  expect((await listsFor(SIZE))[20]).toEqual(range(20, 84));
});
