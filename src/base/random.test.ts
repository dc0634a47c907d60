import { expect, it } from "vitest";
import { keyOf, Random, scramble } from "./random.ts";

const DRAWS = 30_000;

function draws<T>(draw: (random: Random) => T, ...seeds: number[]): T[] {
  const random = new Random(...seeds);
  return Array.from({ length: DRAWS }, () => draw(random));
}

/** The mean lies within four standard errors. */
function expectMean(samples: number[], mean: number, variance: number): void {
  const found = samples.reduce((sum, n) => sum + n) / samples.length;
  expect(Math.abs(found - mean)).toBeLessThan(4 * Math.sqrt(variance / samples.length));
}

function expectEquallyLikely<T>(samples: T[], outcomes: T[]): void {
  expect(new Set(samples)).toEqual(new Set(outcomes));
  const p = 1 / outcomes.length;
  for (const outcome of outcomes) {
    const hits = samples.map((sample) => Number(sample === outcome));
    expectMean(hits, p, p * (1 - p));
  }
}

it("repeats for the same seeds, and for no others", () => {
  const start = (...seeds: number[]): string => String(draws((random) => random.next(), ...seeds).slice(0, 4));
  expect(start(1, 2)).toBe(start(1, 2));
  const others = [start(), start(0), start(0, 0), start(1), start(1, 2), start(2, 1)];
  expect(new Set(others).size).toBe(others.length);
});

it("gives nearby seeds, steps and parts different keys", () => {
  const keys = Array.from({ length: 4096 }, (_, i) => keyOf(i & 7, i >> 6, (i >> 3) & 7));
  expect(new Set(keys).size).toBe(keys.length);
});

it("flips about half of the bits when one bit of the input flips", () => {
  const onesIn = (bits: number): number => (bits >>> 0).toString(2).replaceAll("0", "").length;
  for (let bit = 0; bit < 32; bit++) {
    const inputs = Array.from({ length: 500 }, (_, i) => i * 7919);
    const flips = inputs.map((x) => onesIn(scramble(x) ^ scramble(x ^ (1 << bit))));
    expectMean(flips, 32 / 2, 32 / 4);
  }
});

it("draws whole numbers evenly, and independently of the one before", () => {
  const pairs = draws((random) => 3 * random.below(3) + random.pick([0, 1, 2]), 1);
  expectEquallyLikely(pairs, [0, 1, 2, 3, 4, 5, 6, 7, 8]);
});

it("draws normal numbers with the moments of the standard normal", () => {
  const samples = draws((random) => random.normal(), 1);
  const powers = (exponent: number): number[] => samples.map((n) => n ** exponent);
  expectMean(powers(1), 0, 1);
  expectMean(powers(2), 1, 3 - 1);
  expectMean(powers(4), 3, 105 - 9);
});

it("shuffles into every order equally often", () => {
  const orders = draws((random) => random.shuffle(["a", "b", "c"]).join(""), 1);
  expectEquallyLikely(orders, ["abc", "acb", "bac", "bca", "cab", "cba"]);
});
