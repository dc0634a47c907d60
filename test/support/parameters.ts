import { toFloats } from "../../src/backends/quantize.ts";
import type { WeightSource } from "../../src/model/load.ts";

/** Every parameter of a stored model, by its name. */
export async function parametersOf(model: WeightSource) {
  const parameters: Record<string, { shape: readonly number[]; numbers: number[] }> = {};
  await model.readWeights(({ name, shape }, numbers) => {
    parameters[name] = { shape, numbers: Array.from(toFloats(numbers)) };
  });
  return parameters;
}
