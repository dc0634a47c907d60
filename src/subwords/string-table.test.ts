import { expect, test } from "vitest";
import { Random } from "../base/random.ts";
import { ABSENT, StringTable } from "./string-table.ts";

test("numbers strings as a Map does, with enough of them that some share a 32-bit hash", () => {
  const random = new Random(1);
  const fresh = Array.from({ length: 300_000 }, () => random.below(2 ** 32).toString(36));
  const strings = ["", "\ud83c", "x".repeat(5000), ...fresh, ...fresh.slice(0, 1000)];
  const table = new StringTable();
  const map = new Map<string, number>();
  const wrong = strings.filter((text) => {
    const framed = `[${text}]`;
    const found = table.find(framed, 1, framed.length - 1) === (map.get(text) ?? ABSENT);
    if (!map.has(text)) map.set(text, map.size);
    const index = table.add(framed, 1, framed.length - 1);
    return !found || index !== map.get(text) || table.at(index) !== text;
  });
  expect(wrong).toEqual([]);
  expect(table.size).toBe(map.size);
});
