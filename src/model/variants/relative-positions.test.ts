import { expect, it } from "vitest";
import { bucketsByDistance } from "./relative-positions.ts";

/** The distances before the query at which the bucket changes. */
function startsOf(stack: "encoder" | "decoder"): number[] {
  const before = bucketsByDistance(stack, 32, 128).slice(0, 129).reverse();
  return [...before.keys()].filter((distance) => before[distance] !== before[distance - 1]);
}

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);

it("has T5's buckets", () => {
  expect(startsOf("encoder")).toEqual([...upTo(8), 8, 12, 16, 23, 32, 46, 64, 91]);
  expect(startsOf("decoder")).toEqual([...upTo(16), 16, 19, 21, 24, 27, 31, 35, 40, 46, 52, 59, 67, 77, 87, 99, 113]);
});

it("gives the encoder's later keys buckets of their own", () => {
  const buckets = bucketsByDistance("encoder", 32, 128);
  for (let distance = 1; distance <= 128; distance++)
    expect(buckets[128 + distance]).toBe(buckets[128 - distance] + 16);
});
