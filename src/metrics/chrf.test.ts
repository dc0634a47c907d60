import { expect, test } from "vitest";
import { VERSION } from "../base/version.ts";
import { chrf } from "./chrf.ts";

const mean = (...values: number[]): number => values.reduce((a, b) => a + b) / values.length;
const f2 = (precision: number, recall: number): number => (500 * precision * recall) / (4 * precision + recall);

test("the same characters score 100, however they are spaced", () => {
  expect(chrf(["a cat\tsat\u00a0down"], ["acat sat do wn "])).toEqual({
    score: 100,
    signature: `nrefs:1|case:mixed|eff:yes|nc:6|nw:0|space:no|version:dragoman-${VERSION}`,
  });
});

test("six orders count, and recall weighs more than precision", () => {
  const share = mean(7 / 8, 6 / 7, 5 / 6, 4 / 5, 3 / 4, 2 / 3);
  expect(chrf(["abcdefg"], ["abcdefgh"]).score).toBeCloseTo(f2(1, share), 10);
  expect(chrf(["abcdefgh"], ["abcdefg"]).score).toBeCloseTo(f2(share, 1), 10);
});

test("orders that one side lacks are left out of the averages", () => {
  expect(chrf(["ab"], ["abcd"]).score).toBeCloseTo(f2(1, mean(2 / 4, 1 / 3)), 10);
});

test("counts are clipped and summed over lines", () => {
  const precision = mean(3 / 4, 1 / 2);
  const recall = mean(3 / 5, 1 / 3);
  expect(chrf(["ab", "cc"], ["ab", "cde"]).score).toBeCloseTo(f2(precision, recall), 10);
});

test("a character beyond U+FFFF is one character", () => {
  // In UTF-16 these two share their first half.
  expect(chrf(["😀"], ["😁"]).score).toBe(0);
});

test("each line takes its best reference, and the first on a tie", () => {
  const first = ["abc", "xyz"];
  const second = ["xyz", "def"];
  expect(chrf(["abc", "def"], [first, second]).score).toBe(100);
  // "q" matches neither; the two letters of "xy" then lower the recall more than "x" would.
  const longer = ["a", "xy"];
  const shorter = ["a", "x"];
  expect(chrf(["a", "q"], [longer, shorter]).score).toBeCloseTo(f2(1 / 2, 1 / 3), 10);
  expect(chrf(["a", "q"], [shorter, longer]).score).toBeCloseTo(f2(1 / 2, 1 / 2), 10);
});

test("an empty hypothesis costs recall, and an empty reference costs nothing", () => {
  expect(chrf(["a", ""], ["a", "b"]).score).toBeCloseTo(f2(1, 1 / 2), 10);
  expect(chrf(["a", "b"], ["a", ""]).score).toBe(100);
  expect(chrf([""], [""]).score).toBe(0);
});

test("lowercase ignores case and shows in the signature", () => {
  expect(chrf(["ÄB"], ["äb"]).score).toBe(0);
  const { score, signature } = chrf(["ÄB"], [["x"], ["äb"]], { lowercase: true });
  expect(score).toBe(100);
  expect(signature).toMatch(/^nrefs:2\|case:lc\|/);
});
