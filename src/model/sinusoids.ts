import { allocateMatrix, type Backend, write } from "../backends/backend.ts";
import type { Parameter } from "../ops/pass.ts";
import type { ModelConfig } from "./config.ts";

export type TableSize = Pick<ModelConfig, "maxPositions" | "dModel">;

export type Waves = (position: number, dimension: number, dModel: number) => number;

/** [maxPositions, dModel] */
export function tabulate({ maxPositions, dModel }: TableSize, waves: Waves): Float64Array {
  const table = new Float64Array(maxPositions * dModel);
  for (let position = 0, i = 0; position < maxPositions; position++) {
    for (let dimension = 0; dimension < dModel; dimension++) table[i++] = waves(position, dimension, dModel);
  }
  return table;
}

/** The table on the device, made when it is first asked for. */
export function fixedPositions(backend: Backend, size: TableSize, waves: Waves): () => Parameter {
  let table: Parameter | undefined;
  return () => {
    if (table) return table;
    table = { value: allocateMatrix(backend, size.maxPositions, size.dModel) };
    write(backend, table.value, tabulate(size, waves));
    return table;
  };
}
