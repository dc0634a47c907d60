import { expect, it, vi } from "vitest";
import { read, write } from "../backends/backend.ts";
import type { Matrix } from "../backends/matrix.ts";
import { createReferenceBackend } from "../backends/reference/backend.ts";
import { Random } from "../base/random.ts";
import { Arena } from "./arena.ts";

function watchedArena() {
  const backend = createReferenceBackend();
  const [allocate, free] = [vi.spyOn(backend, "allocate"), vi.spyOn(backend, "free")];
  const liveChunks = (): number => allocate.mock.calls.length - free.mock.calls.length;
  return { arena: new Arena(backend), backend, allocate, liveChunks };
}

function takeBatch(arena: Arena, rows: number): void {
  for (let i = 0; i < 20; i++) arena.matrix(rows, 64);
}

it("keeps live matrices aligned and apart, through releases and resets", () => {
  const { arena, backend } = watchedArena();
  const random = new Random(1);
  for (const turns of [100, 300, 20, 600]) {
    arena.reset();
    const live: { matrix: Matrix; mark: number }[] = [];
    for (let mark = 0; mark < turns; mark++) {
      const matrix = arena.matrix(random.pick([1, 7, 60]), random.pick([1, 9, 150]), random.pick(["int32", "float64"]));
      write(backend, matrix, new Int32Array(matrix.rows * matrix.columns).fill(mark));
      live.push({ matrix, mark });
      if (random.next() < 0.4) arena.release(live.splice(random.below(live.length), 1)[0].matrix);
    }
    const intact = ({ matrix, mark }: (typeof live)[number]) => read(backend, matrix).every((n) => n === mark);
    expect(live.filter((entry) => !intact(entry) || entry.matrix.address % 64 !== 0)).toEqual([]);
  }
});

it("hands out a released matrix's memory once, and only for its size", () => {
  const { arena } = watchedArena();
  const first = arena.matrix(4, 16);
  arena.release(first);
  expect(arena.matrix(5, 16).address).not.toBe(first.address);
  expect(arena.matrix(16, 4).address).toBe(first.address);
  expect(arena.matrix(16, 4).address).not.toBe(first.address);
});

it("allocates nothing more for batches of about the same size", () => {
  const { arena, allocate, liveChunks } = watchedArena();
  takeBatch(arena, 100);
  arena.reset();
  expect(liveChunks()).toBe(1);
  allocate.mockClear();
  for (const rows of [100, 110, 90]) {
    takeBatch(arena, rows);
    arena.reset();
  }
  expect(allocate).not.toHaveBeenCalled();
});

it("returns all its memory when disposed of, and can be used again", () => {
  const { arena, backend, liveChunks } = watchedArena();
  takeBatch(arena, 100);
  arena.release(arena.matrix(2, 2, "int32"));
  arena.dispose();
  expect(liveChunks()).toBe(0);
  const values = Int32Array.of(3, 1, 4, 1);
  expect(read(backend, arena.indices(values, 2))).toEqual(values);
});
