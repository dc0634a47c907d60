import { DragomanError } from "../base/errors.ts";
import { allocateMatrix, type Backend, read } from "./backend.ts";
import { columnsOf, rowsOf } from "./matrix.ts";

const MILLISECONDS = 200;

/** Multiplies matrices whose product is known, and returns the operations a second. */
export function probe(backend: Backend): number {
  const size = backend.sizes.logitRows;
  const [a, b, out] = Array.from({ length: 3 }, () => allocateMatrix(backend, size, size, backend.working));
  try {
    backend.kernels.fill(a, 0.5);
    backend.kernels.fill(b, 4);
    let fastest = Infinity;
    for (const end = performance.now() + MILLISECONDS; performance.now() < end || fastest === Infinity; ) {
      const started = performance.now();
      backend.kernels.multiply({ a, b, transposeB: true, out });
      read(backend, columnsOf(rowsOf(out, 0, 1), 0, 1)); // a GPU is done only once it answers
      fastest = Math.min(fastest, performance.now() - started);
    }
    if (!read(backend, out).every((sum: number) => sum === 0.5 * 4 * size)) {
      throw new DragomanError(`${backend.description} computed a wrong product. Use another device.`);
    }
    return (2 * size ** 3) / (fastest / 1000);
  } finally {
    for (const { address } of [a, b, out]) backend.free(address);
  }
}
