import { expect, it } from "vitest";
import { referenceBench } from "../../../test/support/reference.ts";
import { rowsOf } from "../matrix.ts";

const OUTSIDE = /do not lie within a live allocation/;

it("gives out aligned memory that holds NaN", () => {
  const { blank, numbersOf } = referenceBench();
  for (const matrix of [blank(1, 3), blank(3, 1)]) {
    expect(matrix.address % 64).toBe(0);
    expect(numbersOf(matrix)).toEqual([Number.NaN, Number.NaN, Number.NaN]);
  }
});

it("copies to and from the middle of an allocation", () => {
  const { backend, matrix, numbersOf } = referenceBench();
  const x = matrix([1, 2], [3, 4], [5, 6]);
  backend.upload(x.address + 24, Float64Array.of(7, 8, 9).subarray(1));
  expect(numbersOf(rowsOf(x, 1, 2))).toEqual([3, 8, 9, 6]);
});

it("refuses a use that leaves its allocation", () => {
  const { backend, kernels, blank } = referenceBench();
  const x = blank(2, 3);
  blank(2, 3);
  expect(() => kernels.fill({ ...x, stride: 4 }, 0)).toThrow(OUTSIDE);
  expect(() => kernels.fill({ ...x, address: x.address - 8 }, 0)).toThrow(OUTSIDE);
  expect(() => backend.upload(x.address, new Float64Array(7))).toThrow(OUTSIDE);
  expect(() => backend.download(x.address + 8, new Float64Array(6))).toThrow(OUTSIDE);
});

it("refuses memory that has been freed, even after new allocations", () => {
  const { backend, kernels, blank } = referenceBench();
  const [kept, freed] = [blank(2, 3), blank(2, 3)];
  backend.free(freed.address);
  blank(2, 3);
  expect(() => kernels.fill(freed, 0)).toThrow(OUTSIDE);
  expect(() => backend.free(freed.address)).toThrow(/No live allocation/);
  kernels.fill(kept, 0);
  backend.dispose();
  expect(() => kernels.fill(kept, 0)).toThrow(OUTSIDE);
});
