import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { keyed, sortedDistinct } from "./shuffle.ts";

it("sorts and deduplicates on disk as in memory, and leaves nothing behind", async () => {
  const scratch = join(scratchFolder(), "sorting");
  // All share their first digits, so the first level of files cannot part them.
  const lines = Array.from({ length: 900 }, (_, i) => `abc${keyed(`Satz ${i % 400} 😀`, 1).slice(3)}`);
  let names: string[] = [];
  async function* batches() {
    for (let at = 0; at < lines.length; at += 100) yield lines.slice(at, at + 100);
  }
  const sorted: string[] = [];
  for await (const batch of sortedDistinct(batches(), { scratch, mostBytesHeld: 8000 })) {
    if (sorted.length === 0) names = readdirSync(scratch);
    sorted.push(...batch);
  }
  expect(sorted).toEqual([...new Set(lines)].sort());
  expect(names).toEqual(expect.arrayContaining(["ab", "abc0"]));
  expect(existsSync(scratch)).toBe(false);
});
