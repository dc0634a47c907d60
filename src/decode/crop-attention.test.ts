import { expect, it } from "vitest";
import { cropAttention } from "./crop-attention.ts";

it("drops a forced token's row, and counts attention to it as attention to the start", () => {
  const decoder = Float32Array.of(...[1, 0, 0], ...[0.5, 0.5, 0], ...[0.25, 0.25, 0.5]);
  const cross = Float32Array.of(...[1, 0], ...[0.5, 0.5], ...[0, 1]);
  const source = { start: 0, length: 2, total: 2 };
  const target = { start: 1, length: 2, total: 3 };
  expect(cropAttention({ encoder: [], decoder: [[decoder]], cross: [[cross]] }, source, target)).toEqual({
    encoder: [],
    decoder: [[Float32Array.of(1, 0, 0.5, 0.5)]],
    cross: [[Float32Array.of(0.5, 0.5, 0, 1)]],
  });
});

it("counts attention to the tags round a source as attention to its end token", () => {
  const encoder = Float32Array.of(...[1, 0, 0, 0], ...[0.25, 0.5, 0, 0.25], ...[0, 0.25, 0.75, 0], ...[0, 0, 0, 1]);
  const maps = { encoder: [[encoder]], decoder: [], cross: [[Float32Array.of(0.5, 0.25, 0.125, 0.125)]] };
  expect(cropAttention(maps, { start: 1, length: 2, total: 4 }, { start: 0, length: 1, total: 1 })).toEqual({
    encoder: [[Float32Array.of(0.5, 0.5, 0.25, 0.75)]],
    decoder: [],
    cross: [[Float32Array.of(0.25, 0.75)]],
  });
});
