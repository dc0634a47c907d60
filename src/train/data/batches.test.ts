import { describe, expect, it } from "vitest";
import { randomExamples } from "../../../test/support/models.ts";
import type { Example } from "../../model/loss.ts";
import { Batches, type Cursor, inParts, targetTokensOf } from "./batches.ts";

const examples = randomExamples(1, 50, 12);
const BUDGET = 40;
const START: Cursor = { epoch: 0, index: 0 };

function batchesOf(corpus: Example[], budget: number, seed: number, count: number) {
  const batches = new Batches({ length: corpus.length, at: (index) => corpus[index] }, budget, seed);
  let cursor = START;
  return Array.from({ length: count }, () => {
    const { batch, next } = batches.from(cursor);
    cursor = next;
    return { batch, next };
  });
}

const orderOf = (seed: number): number[] =>
  batchesOf(examples, BUDGET, seed, 40).flatMap(({ batch }) => batch.map((example) => examples.indexOf(example)));

describe("Batches", () => {
  it("gives every example once an epoch, in a new order for each epoch and seed", () => {
    const { length } = examples;
    const epochs = [1, 2].flatMap((seed) => [0, 1, 2].map((n) => orderOf(seed).slice(n * length, (n + 1) * length)));
    for (const epoch of epochs) expect(epoch.toSorted((a, b) => a - b)).toEqual([...examples.keys()]);
    expect(new Set(epochs.map(String)).size).toBe(epochs.length);
  });

  it("fills each batch as far as the budget allows, also at the end of an epoch", () => {
    const batches = batchesOf(examples, BUDGET, 1, 40).map(({ batch }) => batch);
    for (const [i, batch] of batches.slice(0, -1).entries()) {
      expect(targetTokensOf(batch)).toBeLessThanOrEqual(BUDGET);
      expect(targetTokensOf([...batch, batches[i + 1][0]])).toBeGreaterThan(BUDGET);
    }
  });

  it("goes on from any cursor as if it had never stopped", () => {
    const run = batchesOf(examples, BUDGET, 1, 30);
    for (const [i, { next }] of run.slice(0, -1).entries()) {
      const resumed = new Batches({ length: examples.length, at: (index) => examples[index] }, BUDGET, 1);
      expect(resumed.from(next)).toEqual(run[i + 1]);
    }
  });

  it("swaps the sides of about half of the examples when asked, and of others in each epoch", () => {
    const batches = new Batches({ length: examples.length, at: (index) => examples[index] }, 1_000_000, 1);
    const swappedIn = (epoch: number): number[] => {
      const [plain, mixed] = [false, true].map((both) => batches.from({ epoch, index: 0 }, both).batch);
      const swapped = plain.filter((example, i) => mixed[i] !== example);
      for (const example of swapped)
        expect(mixed[plain.indexOf(example)]).toEqual({ source: example.target, target: example.source });
      expect(Math.abs(swapped.length / examples.length - 0.5)).toBeLessThan(0.2);
      return swapped.map((example) => examples.indexOf(example)).sort();
    };
    expect(swappedIn(0)).not.toEqual(swappedIn(1));
  });

  it("gives an example beyond the budget a batch of its own", () => {
    const batches = batchesOf(examples, 1, 1, examples.length).map(({ batch }) => batch);
    expect(batches.map((batch) => batch.length)).toEqual(examples.map(() => 1));
  });

  it("makes one batch an epoch of a corpus below the budget", () => {
    const [{ batch, next }] = batchesOf(examples, 1_000_000, 1, 1);
    expect(batch).toHaveLength(examples.length);
    expect(next).toEqual({ epoch: 1, index: 0 });
  });
});

describe("inParts", () => {
  const sizeOf = (part: Example[]): number =>
    part.reduce((sum, { source, target }) => sum + source.length + target.length, 0) / 2;

  it.each([30, 100, sizeOf(examples) - 1, sizeOf(examples)])("makes the fewest even parts of %d tokens", (tokens) => {
    const parts = inParts(examples, tokens);
    const longest = Math.max(...examples.map((example) => sizeOf([example])));
    expect(parts.flat()).toEqual(examples);
    expect(parts).toHaveLength(Math.ceil(sizeOf(examples) / tokens));
    for (const part of parts) expect(Math.abs(sizeOf(part) - sizeOf(examples) / parts.length)).toBeLessThan(longest);
  });

  it("goes back to full parts after a very long example", () => {
    const ofLength = (length: number) => ({ source: new Int32Array(length), target: new Int32Array(length) });
    const batch = [ofLength(500), ...Array.from({ length: 30 }, () => ofLength(10))];
    expect(inParts(batch, 100).map((part) => part.length)).toEqual([1, 10, 10, 10]);
  });

  it("makes no empty part when every example is larger than a part", () => {
    expect(inParts(examples, 0.5)).toEqual(examples.map((example) => [example]));
  });
});
