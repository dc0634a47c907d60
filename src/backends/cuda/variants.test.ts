import { expect, it } from "vitest";
import { columnsOf, type Matrix } from "../matrix.ts";
import { attentionVariant, convertingVariant, normVariant, packOf } from "./variants.ts";

const matrix = (columns: number, changes: Partial<Matrix> = {}): Matrix => {
  return { type: "bfloat16", address: 2 ** 46, rows: 3, columns, stride: columns, ...changes };
};

const headsOf = (dK: number, dV: number, changes?: Partial<Matrix>) => {
  const [queries, values] = [matrix(4 * dK, changes), matrix(4 * dV, changes)];
  return { heads: 4, queries, keys: queries, values };
};

it.each([
  ["whole words", matrix(16), 8],
  ["a view from a word's start", columnsOf(matrix(24), 8, 8), 8],
  ["one row, whatever its stride", matrix(16, { rows: 1, stride: 17 }), 8],
  ["a view from within a word", columnsOf(matrix(24), 4, 8), 1],
  ["a part of a word at the end", matrix(12, { stride: 16 }), 1],
  ["later rows that start within a word", matrix(16, { stride: 20 }), 1],
])("picks the pack for %s", (_, last, pack) => {
  expect(packOf(matrix(8), undefined, last)).toBe(pack);
});

it("tells the input's type from the result's", () => {
  expect(convertingVariant("a.cu", matrix(8, { type: "float32" }), matrix(8), 8)).toBe(
    "a.cu REAL=float32 PACK=8 OUT=bfloat16",
  );
});

it.each([
  [1, 1, 1],
  [33, 1, 2],
  [256, 8, 1],
  [264, 8, 2],
  [768, 8, 4],
  [1024, 8, 4],
])("holds a row of %i in packs of %i with %i for each lane", (width, pack, packs) => {
  expect(normVariant(matrix(width), pack)).toMatch(new RegExp(`PACKS_PER_LANE=${packs}$`));
});

it.each([
  [32, 32],
  [64, 64],
  [96, 128],
])("gives heads of %i and %i to the tensor cores", (dK, dV) => {
  expect(attentionVariant(headsOf(dK, dV), 8)).toBe(`tensor_attention.cu REAL=bfloat16 PACK=8 D_K=${dK} D_V=${dV}`);
});

it.each([
  ["float32", headsOf(64, 64, { type: "float32" }), 8, "REAL=float32 PACK=8"],
  ["rows that are not aligned", headsOf(64, 64), 1, "REAL=bfloat16 PACK=1"],
  ["narrow keys", headsOf(16, 64), 8, "REAL=bfloat16 PACK=8"],
  ["values too wide for the registers", headsOf(64, 160), 8, "REAL=bfloat16 PACK=8"],
  ["keys that start within a word", headsOf(6, 64), 8, "REAL=bfloat16 PACK=1"],
  ["values that start within a word", headsOf(64, 6), 8, "REAL=bfloat16 PACK=1"],
])("attends plainly with %s", (_, heads, pack, names) => {
  expect(attentionVariant(heads, pack)).toBe(`plain_attention.cu ${names}`);
});
