/** From stored weights to a model on a device. */
import { allocateMatrix, type Backend, write } from "../backends/backend.ts";
import type { Matrix } from "../backends/matrix.ts";
import type { PackedKernels, PackedMatrix } from "../backends/packed.ts";
import { type HostWeights, toFloats, toInt8 } from "../backends/quantize.ts";
import type { Parameter } from "../ops/pass.ts";
import type { ModelConfig } from "./config.ts";
import { Layout, type Slot, viewOf } from "./layout.ts";
import { checkRoom } from "./room.ts";
import { Transformer } from "./transformer.ts";
import { weightTree } from "./weights.ts";

export type StoredPrecision = "float32" | "int8";

type ByName = Map<string, Parameter>;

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
  /** For its weights in int8. */
  readonly cache?: PackedCache;
}

/** Keeps a model's weights as a CPU holds them: the bytes of each slot in turn. */
export interface PackedCache {
  /** The address of a new allocation with all of them, if so many bytes were kept for such a backend and are sound. */
  restore(backend: Backend, bytes: number): Promise<number | undefined>;
  keep(backend: Backend, parts: readonly { address: number; bytes: number }[]): Promise<void>;
}

/** That of a backend's allocations. */
export const SLOT_ALIGNMENT = 64;

/** Fills a flat buffer of the source's layout. */
export function readIntoBuffer(source: WeightSource, backend: Backend, buffer: Matrix): Promise<void> {
  return source.readWeights((slot, numbers) => write(backend, viewOf(buffer, slot), toFloats(numbers)));
}

/** A model for translating, read a tensor at a time. Its memory lasts as long as the backend. */
export async function loadTransformer(source: WeightSource, backend: Backend): Promise<Transformer> {
  const precision = backend.packed ? (backend.packed.type ?? source.precision) : "float32";
  checkRoom(source.config, precision, backend.memoryBytes, source.name);
  const parameters =
    precision === "int8" && source.cache && backend.packed && backend.packing
      ? await throughCache(source, source.cache, backend, backend.packed)
      : await readAll(source, backend, precision);
  const weights = weightTree(source.config, ({ name }) => named(parameters, name));
  return new Transformer(backend, source.config, { ...weights, refresh: () => {} });
}

async function readAll(source: WeightSource, backend: Backend, precision: StoredPrecision): Promise<ByName> {
  const parameters: ByName = new Map();
  await source.readWeights(
    (slot, numbers) => parameters.set(slot.name, placed(backend, slot, numbers, precision)),
    precision,
  );
  return parameters;
}

async function throughCache(
  source: WeightSource,
  cache: PackedCache,
  backend: Backend,
  kernels: PackedKernels,
): Promise<ByName> {
  const { slots } = new Layout(source.config);
  const sizes = slots.map((slot) =>
    isFactor(slot) ? kernels.bytesOf({ type: "int8", ...sizeOf(slot) }) : 4 * slot.count,
  );
  const starts = [0];
  for (const [i, bytes] of sizes.entries()) starts.push(starts[i] + Math.ceil(bytes / SLOT_ALIGNMENT) * SLOT_ALIGNMENT);

  const block = await cache.restore(backend, starts[slots.length]);
  if (block !== undefined) {
    return new Map(
      slots.map((slot, i): [string, Parameter] => {
        const [address, size] = [block + starts[i], sizeOf(slot)];
        if (isFactor(slot)) return [slot.name, packedParameter(backend, { type: "int8", address, ...size })];
        return [slot.name, { value: { type: backend.real, address, ...size, stride: size.columns } }];
      }),
    );
  }
  const parameters = await readAll(source, backend, "int8");
  const parts = slots.map(({ name }, i) => {
    const { value, packed } = named(parameters, name);
    return { address: (packed ?? value).address, bytes: sizes[i] };
  });
  await cache.keep(backend, parts);
  return parameters;
}

function named(parameters: ByName, name: string): Parameter {
  const parameter = parameters.get(name);
  if (!parameter) throw new Error(`The weights lack ${name}`);
  return parameter;
}

const isFactor = ({ role }: Slot): boolean => role === "weight" || role === "embedding";

function sizeOf({ shape, count }: Slot): { rows: number; columns: number } {
  const columns = shape[shape.length - 1];
  return { rows: count / columns, columns };
}

function packedParameter({ real }: Backend, packed: PackedMatrix): Parameter {
  const { rows, columns } = packed;
  return { value: { type: real, address: 0, rows, columns, stride: columns }, packed };
}

function placed(backend: Backend, slot: Slot, numbers: HostWeights, precision: StoredPrecision): Parameter {
  const { rows, columns } = sizeOf(slot);
  if (backend.packed && isFactor(slot)) {
    const stored = precision === "int8" ? toInt8(numbers, rows) : toFloats(numbers);
    return packedParameter(backend, backend.packed.pack(stored, rows));
  }
  const value = allocateMatrix(backend, rows, columns);
  write(backend, value, toFloats(numbers));
  if (backend.working === backend.real) return { value };
  const working = allocateMatrix(backend, rows, columns, backend.working);
  backend.kernels.blend(working, 0, value, 1);
  if (slot.role !== "weight") return { value, working };
  // Only products read it.
  backend.free(value.address);
  return { value: working };
}
