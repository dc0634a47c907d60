import { expect, it } from "vitest";
import { withoutForced } from "./without-forced.ts";

it("drops a forced token's row, and counts attention to it as attention to the start", () => {
  const decoder = Float32Array.of(...[1, 0, 0], ...[0.5, 0.5, 0], ...[0.25, 0.25, 0.5]);
  const cross = Float32Array.of(...[1, 0], ...[0.5, 0.5], ...[0, 1]);
  expect(withoutForced({ encoder: [], decoder: [[decoder]], cross: [[cross]] }, 1, 2)).toEqual({
    encoder: [],
    decoder: [[Float32Array.of(1, 0, 0.5, 0.5)]],
    cross: [[Float32Array.of(0.5, 0.5, 0, 1)]],
  });
});
