import { expect, it } from "vitest";
import { coresInQuota } from "./cores.ts";

it.each([
  ["200000 100000\n", 2],
  ["50000 100000\n", 1],
  ["max 100000\n", Infinity],
  ["", Infinity],
])("reads the quota %j as %d cores", (cpuMax, cores) => {
  expect(coresInQuota(cpuMax)).toBe(cores);
});
