import fc from "fast-check";
import { expect, it } from "vitest";
import { WordCounts } from "../../subwords/word-counts.ts";
import { WordCounter } from "./word-counter.ts";

/** As two threads would count them. */
function counted(lines: string[]): Map<string, number> {
  const counters = [new WordCounter(), new WordCounter()];
  for (const [i, line] of lines.entries()) counters[i % 2].add(Buffer.from(`${line}\n`));
  const words = new WordCounts();
  for (const counter of counters) for (const part of counter.packed()) words.addPacked(part);
  return new Map(words);
}

async function expectSameAsInStrings(lines: string[]): Promise<void> {
  const sentences = lines.flatMap((line) => line.replaceAll("▁", " ").split("\t"));
  const [found, expected] = [counted(lines), await WordCounts.of(sentences)].map((words) => [...words].sort().join());
  expect(found).toBe(expected);
}

it("counts as words in strings are counted", async () => {
  const line = fc.string({ unit: fc.constantFrom(..."ab  \t▁é\u00a0\ufeff語🎉"), maxLength: 30 });
  await fc.assert(fc.asyncProperty(fc.array(line), expectSameAsInStrings), { seed: 1 });
});

it("tells many similar words apart, and passes them on in parts", async () => {
  const similar = Array.from({ length: 20_000 }, (_, i) => `${i}${"x".repeat(64)}${i % 7}`).join(" ");
  await expectSameAsInStrings([similar, "a b", "a"]);
});
