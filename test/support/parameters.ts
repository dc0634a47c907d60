import { openBackend } from "../../src/backends/devices.ts";
import { toFloats } from "../../src/backends/quantize.ts";
import { Layout } from "../../src/model/layout.ts";
import { readIntoBuffer, type WeightSource } from "../../src/model/load.ts";
import { Transformer } from "../../src/model/transformer.ts";
import { logitsOf } from "./models.ts";

/** Every parameter of a stored model, by its name. */
export async function parametersOf(model: WeightSource) {
  const parameters: Record<string, { shape: readonly number[]; numbers: number[] }> = {};
  await model.readWeights(({ name, shape }, numbers) => {
    parameters[name] = { shape, numbers: Array.from(toFloats(numbers)) };
  });
  return parameters;
}

/** A stored model's teacher-forced logits, a row for each target token. */
export async function storedLogits(model: WeightSource, examples: readonly { source: number[]; target: number[] }[]) {
  const backend = await openBackend({ precision: "float32", threads: 1 });
  try {
    const packed = examples.map(({ source, target }) => ({ source: Int32Array.from(source), target }));
    const layout = new Layout(model.config);
    const buffer = layout.allocate(backend);
    await readIntoBuffer(model, backend, buffer);
    return logitsOf(new Transformer(backend, model.config, layout.tree(backend, buffer)), packed);
  } finally {
    backend.dispose();
  }
}

export function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let largest = a.length === b.length && a.length > 0 ? 0 : Infinity;
  for (let i = 0; i < a.length; i++) largest = Math.max(largest, Math.abs(a[i] - b[i]));
  return largest;
}
