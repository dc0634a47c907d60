import { expect, it } from "vitest";
import { Random } from "../../base/random.ts";
import { Heap } from "./heap.ts";

const BASE = 1000;

it("keeps live blocks aligned, apart and within the memory it asked for", () => {
  let length = 0;
  const heap = new Heap(BASE, (bytes) => {
    length = Math.max(length, bytes);
  });
  const random = new Random(1);
  const live: { start: number; end: number }[] = [];
  for (let turn = 0; turn < 500; turn++) {
    const bytes = random.pick([0, 1, 64, 65, random.below(5000)]);
    const start = heap.allocate(bytes);
    const end = start + Math.max(bytes, 1);
    expect(start % 64).toBe(0);
    expect(start).toBeGreaterThanOrEqual(BASE);
    expect(end).toBeLessThanOrEqual(length);
    expect(live.filter((block) => block.start < end && start < block.end)).toEqual([]);
    live.push({ start, end });
    if (random.next() < 0.45) heap.free(live.splice(random.below(live.length), 1)[0].start);
  }
});

it("fills the gap that freed neighbours leave together", () => {
  const heap = new Heap(BASE, () => {});
  const [, second, third, last] = [128, 128, 128, 128].map((bytes) => heap.allocate(bytes));
  heap.free(second);
  heap.free(third);
  expect(heap.allocate(257)).toBeGreaterThan(last);
  expect(heap.allocate(256)).toBe(second);
});

it("is unchanged by a request that the memory cannot meet", () => {
  const heap = new Heap(BASE, (bytes) => {
    if (bytes > 4096) throw new Error("full");
  });
  const first = heap.allocate(64);
  expect(() => heap.allocate(4096)).toThrow("full");
  expect(heap.allocate(64)).toBe(first + 64);
});

it("ignores an address at which no block starts", () => {
  const heap = new Heap(BASE, () => {});
  const first = heap.allocate(128);
  heap.free(first + 64);
  expect(heap.allocate(128)).toBe(first + 128);
});
