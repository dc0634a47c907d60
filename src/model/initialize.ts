import { type Backend, write } from "../backends/backend.ts";
import type { Matrix } from "../backends/matrix.ts";
import { Random } from "../base/random.ts";
import { type Layout, type Slot, viewOf } from "./layout.ts";

/** The paper does not say how weights start. These choices give activations of about unit variance. */
function drawerFor({ role, shape: [rows, columns] }: Slot, random: Random): () => number {
  switch (role) {
    case "embedding": {
      const deviation = columns ** -0.5; // the model multiplies by sqrt(d_model)
      return () => deviation * random.normal();
    }
    case "positions":
      return () => Math.SQRT1_2 * random.normal(); // the variance of a sinusoid
    case "weight": {
      const bound = Math.sqrt(6 / (rows + columns)); // Glorot and Bengio's uniform range
      return () => bound * (2 * random.next() - 1);
    }
    case "gain":
      return () => 1;
    case "distances":
    case "bias":
      return () => 0;
  }
}

/** Fills a buffer with starting weights, the same on every device. */
export function initialize(backend: Backend, layout: Layout, buffer: Matrix, seed: number): void {
  const random = new Random(seed);
  for (const slot of layout.slots) {
    const draw = drawerFor(slot, random);
    const numbers = new Float32Array(slot.count);
    for (let i = 0; i < numbers.length; i++) numbers[i] = draw();
    write(backend, viewOf(buffer, slot), numbers);
  }
}
