import { expect, test } from "vitest";
import { CachedEncoder } from "./cached-encoder.ts";

test("a word is split once, until the cache fills and starts afresh", () => {
  const split: string[] = [];
  const letters = (word: string): number[] => {
    split.push(word);
    return [...word.slice(1)].map((letter) => letter.charCodeAt(0) - 96);
  };
  const encoder = new CachedEncoder(letters, 4);
  expect(encoder.encode("ab c ab c")).toEqual([1, 2, 3, 1, 2, 3]);
  expect(split).toEqual(["▁ab", "▁c"]);
  expect(encoder.encode("d c ab c")).toEqual([4, 3, 1, 2, 3]);
  expect(split).toEqual(["▁ab", "▁c", "▁d", "▁c", "▁ab"]);
});
