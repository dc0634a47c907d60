import { expect, it } from "vitest";
import { Random } from "../../base/random.ts";
import { Alignment } from "./alignment.ts";
import { chooseSentences } from "./choose-sentences.ts";
import { Reservoir } from "./reservoir.ts";

const WORDS = 50;
const translationOf = (word) => (7 * word + 3) % WORDS;

it.each([
  ["one block", Infinity],
  ["many blocks", 500],
])("finds a dictionary in shuffled sentences, from %s", async (_, tokensInABlock) => {
  const [random, alignment] = [new Random(1), new Alignment(WORDS, WORDS, undefined, tokensInABlock)];
  for (let i = 0; i < 1000; i++) {
    const source = Array.from({ length: 2 + random.below(6) }, () => random.below(WORDS));
    await alignment.add([source, random.shuffle(source.map(translationOf))]);
  }
  await alignment.finish();
  for (const [target, { sources, counts }] of alignment.columns.entries()) {
    const most = Math.max(...counts);
    expect(translationOf(sources[counts.indexOf(most)])).toBe(target);
    // Each occurrence is shared out once, and counting without EM would give the right word a quarter of it.
    expect(counts.reduce((sum, count) => sum + count) / alignment.targetCounts[target]).toBeCloseTo(1, 1);
    expect(most / alignment.targetCounts[target]).toBeGreaterThan(0.5);
  }
});

it("chooses sentences with tokens that are not known yet, and no two for the same ones", async () => {
  const sentences = [[0, 0], [1, 2], [1, 2], [0, 1], [3, 4], [3, 4], [0]];
  expect(await chooseSentences(sentences, Float64Array.of(100, 0, 0, 0, 0), 2)).toEqual([1, 4]);
});

it("samples a stream evenly, and hands back all that it does not keep", () => {
  const [reservoir, stream] = [new Reservoir<number>(200), [...Array(10_000).keys()]];
  const left = stream.flatMap((item) => reservoir.offer(item) ?? []);
  expect([...left, ...reservoir.items].sort((a, b) => a - b)).toEqual(stream);
  expect(Math.abs(reservoir.items.filter((item) => item < 5000).length - 100)).toBeLessThan(25);
});
