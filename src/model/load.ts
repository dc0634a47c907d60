/** From stored weights to a model on a device. */
import { type Backend, write } from "../backends/backend.ts";
import type { Matrix } from "../backends/matrix.ts";
import { type HostWeights, toFloats } from "../backends/quantize.ts";
import type { ModelConfig } from "./config.ts";
import { Layout, type Slot, viewOf } from "./layout.ts";
import { Transformer } from "./transformer.ts";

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
  const layout = new Layout(source.config);
  const buffer = layout.allocate(backend);
  await readIntoBuffer(source, backend, buffer);
  return new Transformer(backend, source.config, layout.tree(backend, buffer));
}
