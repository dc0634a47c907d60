import { expect, it } from "vitest";
import { fromBfloat16, toBfloat16 } from "./bfloat16.ts";

const rounded = (...numbers: number[]) => Array.from(fromBfloat16(toBfloat16(numbers)));

/** Between neighbours from 1 to 2. */
const STEP = 2 ** -7;

it("gives back every bfloat16 number", () => {
  const all = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);
  const numbers = all.filter((bits) => (bits & 0x7fff) <= 0x7f80);
  expect(toBfloat16(fromBfloat16(numbers))).toEqual(numbers);
  expect(Array.from(fromBfloat16(Uint16Array.of(0x3f80, 0xc020, 0x8000, 1)))).toEqual([1, -2.5, -0, 2 ** -133]);
});

it("rounds to the nearest", () => {
  expect(rounded(1 + 0.49 * STEP, 1 + 0.51 * STEP, -1 - 0.51 * STEP, 2 - 0.1 * STEP)).toEqual([
    1,
    1 + STEP,
    -1 - STEP,
    2,
  ]);
});

it("rounds a tie to the even neighbour", () => {
  expect(rounded(1 + 0.5 * STEP, 1 + 1.5 * STEP, -1 - 1.5 * STEP)).toEqual([1, 1 + 2 * STEP, -1 - 2 * STEP]);
});

it("overflows to infinity", () => {
  expect(rounded(3.4e38, -3.4e38)).toEqual([Infinity, -Infinity]);
});

it("keeps NaN, whichever of its bits are set", () => {
  const nans = new Float32Array(Uint32Array.of(0x7f800001, 0x7fffffff, 0xffffffff).buffer);
  expect(Array.from(fromBfloat16(toBfloat16(nans)))).toEqual([Number.NaN, Number.NaN, Number.NaN]);
});
