/** From stored weights to a model on a device. */
import { allocateMatrix, type Backend, write } from "../backends/backend.ts";
import type { Matrix } from "../backends/matrix.ts";
import { type HostWeights, toFloats, toInt8 } from "../backends/quantize.ts";
import type { Parameter } from "../ops/pass.ts";
import type { ModelConfig } from "./config.ts";
import { type Slot, viewOf } from "./layout.ts";
import { checkRoom } from "./room.ts";
import { Transformer } from "./transformer.ts";
import { weightTree } from "./weights.ts";

export type StoredPrecision = "float32" | "int8";

export interface WeightSource {
  /** What messages call it. */
  readonly name?: string;
  readonly config: ModelConfig;
  /** In which a CPU runs it, unless the user asks for another. Vectors are always float32. */
  readonly precision: StoredPrecision;
  /**
   * Gives each slot of the config's layout once, in any order. The numbers last only as long as the call to `take`.
   * `wanted` says what they will be turned into, which the source may be able to do better.
   */
  readWeights(take: (slot: Slot, numbers: HostWeights) => void, wanted?: StoredPrecision): Promise<void>;
}

/** Fills a flat buffer of the source's layout. */
export function readIntoBuffer(source: WeightSource, backend: Backend, buffer: Matrix): Promise<void> {
  return source.readWeights((slot, numbers) => write(backend, viewOf(buffer, slot), toFloats(numbers)));
}

/** A model for translating, read a tensor at a time. Its memory lasts as long as the backend. */
export async function loadTransformer(source: WeightSource, backend: Backend): Promise<Transformer> {
  const precision = backend.packed ? (backend.packed.type ?? source.precision) : "float32";
  checkRoom(source.config, precision, backend.memoryBytes, source.name);
  const parameters = new Map<string, Parameter>();
  await source.readWeights(
    (slot, numbers) => parameters.set(slot.name, placed(backend, slot, numbers, precision)),
    precision,
  );
  const weights = weightTree(source.config, ({ name }) => {
    const parameter = parameters.get(name);
    if (!parameter) throw new Error(`The weights lack ${name}`);
    return parameter;
  });
  return new Transformer(backend, source.config, { ...weights, refresh: () => {} });
}

function placed(
  backend: Backend,
  { role, shape, count }: Slot,
  numbers: HostWeights,
  precision: StoredPrecision,
): Parameter {
  const columns = shape[shape.length - 1];
  const rows = count / columns;
  if (backend.packed && (role === "weight" || role === "embedding")) {
    const packed = backend.packed.pack(precision === "int8" ? toInt8(numbers, rows) : toFloats(numbers), rows);
    return { value: { type: backend.real, address: 0, rows, columns, stride: columns }, packed };
  }
  const value = allocateMatrix(backend, rows, columns);
  write(backend, value, toFloats(numbers));
  if (backend.working === backend.real) return { value };
  const working = allocateMatrix(backend, rows, columns, backend.working);
  backend.kernels.blend(working, 0, value, 1);
  if (role !== "weight") return { value, working };
  // Only products read it.
  backend.free(value.address);
  return { value: working };
}
