import type { ModelConfig } from "../model/config.ts";
import type { Slot } from "../model/layout.ts";
import { columnInHalves } from "../model/variants/sinusoids-in-halves.ts";

/**
 * Moves the dimensions of the residual stream to where Marian's sinusoids have them. Every layer reads and writes that
 * stream through a matrix, so moving them in all the parameters at once leaves the model as it was.
 */
export function inHalves(slot: Slot, numbers: Float32Array, { dModel, ssru }: ModelConfig): Float32Array {
  const { name, shape } = slot;
  // The SSRU's state lies in the stream's own dimensions, so its two matrices both read and write them.
  if (ssru && /^decoder.*\.self\./.test(name)) {
    return shape.length === 1 ? moving(numbers, 1, dModel) : moving(moving(numbers, 1, dModel), dModel, dModel);
  }
  const writesStream = /\.(output|outer)\.|Norm\./.test(name);
  if (!writesStream && shape.length === 1) return numbers;
  return moving(numbers, writesStream ? numbers.length / dModel : 1, dModel);
}

/** `run` elements move together: a row, or one of a row. */
function moving(numbers: Float32Array, run: number, dModel: number): Float32Array {
  const moved = new Float32Array(numbers.length);
  for (let first = 0; first < numbers.length; first += dModel * run) {
    for (let dimension = 0; dimension < dModel; dimension++) {
      const [from, to] = [first + dimension * run, first + columnInHalves(dimension, dModel) * run];
      for (let i = 0; i < run; i++) moved[to + i] = numbers[from + i];
    }
  }
  return moved;
}
