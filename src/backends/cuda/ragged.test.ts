import { expect, it } from "vitest";
import type { Product } from "../kernels.ts";
import { columnsOf, type Matrix } from "../matrix.ts";
import { inWholeWords } from "./ragged.ts";
import { packOf } from "./variants.ts";

const matrix = (rows: number, columns: number): Matrix => {
  return { type: "bfloat16", address: 256, rows, columns, stride: columns };
};

const [x, table] = [matrix(3, 512), matrix(58_101, 512)];
const logits = columnsOf(matrix(3, 58_104), 0, 58_101);

it.each<[string, Product]>([
  ["the logits", { a: x, b: table, transposeB: true, bias: matrix(1, 58_101), out: logits }],
  ["the input's gradient", { a: logits, b: table, out: x }],
  ["the table's gradient", { a: logits, transposeA: true, b: x, out: table, accumulate: true }],
])("with OPUS-MT's vocabulary, all but 5 tokens of %s are whole words", (_, product) => {
  const sizeOf = ({ a, out, transposeA }: Product) => out.rows * out.columns * (transposeA ? a.rows : a.columns);
  const [end, main] = inWholeWords(product);
  expect([sizeOf(end), sizeOf(main)]).toEqual([5, 58_096].map((tokens) => 3 * 512 * tokens));
  expect(packOf(main.a, main.b, main.bias, main.out)).toBe(8);
});

it("leaves a product of whole words as it is", () => {
  const product = { a: x, b: matrix(2048, 512), transposeB: true, out: matrix(3, 2048) };
  expect(inWholeWords(product)).toEqual([product]);
});
