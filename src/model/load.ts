/** From stored weights to a model on a device. */
import { allocateMatrix, type Backend, write } from "../backends/backend.ts";
import type { Matrix } from "../backends/matrix.ts";
import type { PackedKernels } from "../backends/packed.ts";
import { type HostWeights, toFloats, toInt8 } from "../backends/quantize.ts";
import type { Parameter } from "../ops/pass.ts";
import type { ModelConfig } from "./config.ts";
import { type DeviceWeights, Layout, type Slot, viewOf } from "./layout.ts";
import { Transformer } from "./transformer.ts";
import { weightTree } from "./weights.ts";

export interface WeightSource {
  readonly config: ModelConfig;
  /** Of its matrices. Vectors are always float32. */
  readonly precision: "float32" | "int8";
  /** Gives each slot of the config's layout once, in any order. The numbers last only as long as the call to `take`. */
  readWeights(take: (slot: Slot, numbers: HostWeights) => void): Promise<void>;
}

/** Fills a flat buffer of the source's layout. */
export function readIntoBuffer(source: WeightSource, backend: Backend, buffer: Matrix): Promise<void> {
  return source.readWeights((slot, numbers) => write(backend, viewOf(buffer, slot), toFloats(numbers)));
}

/** A model for translating. Its memory lasts as long as the backend. */
export async function loadTransformer(source: WeightSource, backend: Backend): Promise<Transformer> {
  if (backend.packed)
    return new Transformer(backend, source.config, await packedWeights(source, backend, backend.packed));
  const layout = new Layout(source.config);
  const buffer = layout.allocate(backend);
  await readIntoBuffer(source, backend, buffer);
  return new Transformer(backend, source.config, layout.tree(backend, buffer));
}

async function packedWeights(source: WeightSource, backend: Backend, kernels: PackedKernels): Promise<DeviceWeights> {
  const type = kernels.type ?? source.precision;
  const parameters = new Map<string, Parameter>();
  await source.readWeights(({ name, role, shape, count }, numbers) => {
    const columns = shape[shape.length - 1];
    const rows = count / columns;
    if (role === "weight" || role === "embedding") {
      const packed = kernels.pack(type === "int8" ? toInt8(numbers, rows) : toFloats(numbers), rows);
      parameters.set(name, { value: { type: backend.real, address: 0, rows, columns, stride: columns }, packed });
    } else {
      const value = allocateMatrix(backend, rows, columns);
      write(backend, value, toFloats(numbers));
      parameters.set(name, { value });
    }
  });
  const weights = weightTree(source.config, ({ name }) => {
    const parameter = parameters.get(name);
    if (!parameter) throw new Error(`The weights lack ${name}`);
    return parameter;
  });
  return { ...weights, refresh: () => {} };
}
