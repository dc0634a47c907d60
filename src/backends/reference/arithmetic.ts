import type { Product } from "../kernels.ts";
import type { Indices, Matrix } from "../matrix.ts";
import { addRow, dotRows } from "./grid.ts";
import type { Memory } from "./memory.ts";

export function blend(memory: Memory, outMatrix: Matrix, keep: number, xMatrix: Matrix, weight: number): void {
  const out = memory.grid(outMatrix);
  const x = memory.grid(xMatrix);
  for (let r = 0; r < out.rows; r++) {
    for (let c = 0; c < out.columns; c++) {
      // Fresh memory may hold NaN, and 0 * NaN is NaN.
      const kept = keep === 0 ? 0 : keep * out.get(r, c);
      out.set(r, c, kept + weight * x.get(r, c));
    }
  }
}

export function scatterRows(memory: Memory, outMatrix: Matrix, rows: Indices, xMatrix: Matrix): void {
  const out = memory.grid(outMatrix);
  const x = memory.grid(xMatrix);
  for (let r = 0; r < x.rows; r++) {
    for (let c = 0; c < x.columns; c++) out.set(rows.values[r], c, x.get(r, c));
  }
}

export function addColumnSums(memory: Memory, outMatrix: Matrix, xMatrix: Matrix): void {
  const out = memory.grid(outMatrix);
  const x = memory.grid(xMatrix);
  for (let r = 0; r < x.rows; r++) addRow(out, 0, 1, x, r);
}

export function sumOfSquares(memory: Memory, out: Matrix, xMatrix: Matrix): void {
  const x = memory.grid(xMatrix);
  memory.grid(out).set(0, 0, dotRows(x, 0, x, 0));
}

/** (A B)[i, j] = row i of A . column j of B */
export function multiply(memory: Memory, product: Product): void {
  const a = product.transposeA ? memory.grid(product.a).transposed() : memory.grid(product.a);
  const columnsOfB = product.transposeB ? memory.grid(product.b) : memory.grid(product.b).transposed();
  const bias = product.bias && memory.grid(product.bias);
  const out = memory.grid(product.out);
  for (let i = 0; i < out.rows; i++) {
    for (let j = 0; j < out.columns; j++) {
      const sum = dotRows(a, i, columnsOfB, j) + (bias ? bias.get(0, j) : 0);
      if (product.accumulate) out.add(i, j, sum);
      else out.set(i, j, product.activation === "relu" ? Math.max(0, sum) : sum);
    }
  }
}

export function reluBackward(memory: Memory, gradientMatrix: Matrix, outputMatrix: Matrix): void {
  const gradient = memory.grid(gradientMatrix);
  const output = memory.grid(outputMatrix);
  for (let r = 0; r < gradient.rows; r++) {
    for (let c = 0; c < gradient.columns; c++) {
      if (!(output.get(r, c) > 0)) gradient.set(r, c, 0);
    }
  }
}
