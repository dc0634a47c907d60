import { allocateMatrix, read, write } from "../../src/backends/backend.ts";
import type { ElementType, Indices, Matrix } from "../../src/backends/matrix.ts";
import { createReferenceBackend } from "../../src/backends/reference/backend.ts";

/** A reference backend, with short ways to put small matrices on it and read them back. */
export function referenceBench() {
  const backend = createReferenceBackend();

  function filled(rows: number[][], type?: ElementType): Matrix {
    const matrix = allocateMatrix(backend, rows.length, rows[0].length, type);
    write(backend, matrix, rows.flat());
    return matrix;
  }

  return {
    backend,
    kernels: backend.kernels,
    matrix: (...rows: number[][]): Matrix => filled(rows),
    indices: (...rows: number[][]): Indices => ({ ...filled(rows, "int32"), values: Int32Array.from(rows.flat()) }),
    blank: (rows: number, columns: number, type?: ElementType): Matrix => allocateMatrix(backend, rows, columns, type),
    numbersOf: (matrix: Matrix): number[] => Array.from(read(backend, matrix)),
  };
}
