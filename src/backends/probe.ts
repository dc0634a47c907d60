import { DragomanError } from "../errors.ts";
import { allocateMatrix, type Backend, read } from "./backend.ts";

const SIZE = 512;
const MILLISECONDS = 200;

/** Multiplies matrices whose product is known, and returns the operations a second. */
export function probe(backend: Backend): number {
  const [a, b, out] = Array.from({ length: 3 }, () => allocateMatrix(backend, SIZE, SIZE));
  try {
    backend.kernels.fill(a, 0.5);
    backend.kernels.fill(b, 4);
    let fastest = Infinity;
    for (const end = performance.now() + MILLISECONDS; performance.now() < end || fastest === Infinity; ) {
      const started = performance.now();
      backend.kernels.multiply({ a, b, transposeB: true, out });
      fastest = Math.min(fastest, performance.now() - started);
    }
    if (!read(backend, out).every((sum: number) => sum === 0.5 * 4 * SIZE)) {
      throw new DragomanError(`${backend.description} computed a wrong product. Use another device.`);
    }
    return (2 * SIZE ** 3) / (fastest / 1000);
  } finally {
    for (const { address } of [a, b, out]) backend.free(address);
  }
}
