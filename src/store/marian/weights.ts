/** Matches the tensors of a Marian model's file to Dragoman's slots. */
import type { ModelConfig } from "../../model/config.ts";
import { Layout, type Slot } from "../../model/layout.ts";
import { sinusoids } from "../../model/transformer.ts";
import type { OpenFile } from "../folder.ts";
import {
  checkFinite,
  countOf,
  describeType,
  type FileTensor,
  type FileTensors,
  readFloats,
  rowsWithin,
} from "../tensors.ts";
import {
  OUTPUT_BIAS,
  OUTPUT_WEIGHT,
  POSITION_TABLES,
  partsOf,
  SHARED,
  SOURCE_EMBEDDING,
  TARGET_EMBEDDING,
} from "./names.ts";

const ROWS_COMPARED_AT_ONCE = 1024;
/** Sinusoids that were saved in bfloat16 are this far off. */
const POSITION_TOLERANCE = 2 ** -8;

/** A tensor whose type and shape are known to be right. */
interface Checked extends FileTensor {
  readonly name: string;
}

interface MarianWeights {
  readonly config: ModelConfig;
  readonly parts: ReadonlyMap<Slot, readonly Checked[]>;
}

/** Hands out the file's tensors, and remembers which were never asked for. */
class Inventory {
  readonly unused: Set<string>;

  constructor(private readonly tensors: FileTensors) {
    this.unused = new Set(tensors.keys());
  }

  find(name: string, shape: readonly number[]): Checked | undefined {
    const tensor = this.tensors.get(name);
    if (!tensor) return undefined;
    if (!["F32", "F16", "BF16"].includes(tensor.dtype) || tensor.shape.join() !== shape.join()) {
      const wanted = `16- or 32-bit floats [${shape.join(", ")}]`;
      throw new Error(`${name} is ${describeType(tensor)}, but the model's config calls for ${wanted}`);
    }
    this.unused.delete(name);
    return { ...tensor, name };
  }
}

function lacks(name: string): never {
  throw new Error(`it lacks the tensor ${name}, which the model's config calls for`);
}

async function floatsOf(file: OpenFile, tensor: FileTensor): Promise<Float32Array> {
  const floats = new Float32Array(countOf(tensor.shape));
  await readFloats(file, tensor, floats);
  return floats;
}

/** For two matrices of one shape. */
async function areEqual(file: OpenFile, a: FileTensor, b: FileTensor): Promise<boolean> {
  if (a.position === b.position && a.strides?.join() === b.strides?.join()) return true;
  for (let first = 0; first < a.shape[0]; first += ROWS_COMPARED_AT_ONCE) {
    const count = Math.min(ROWS_COMPARED_AT_ONCE, a.shape[0] - first);
    const [x, y] = await Promise.all([a, b].map((matrix) => floatsOf(file, rowsWithin(matrix, first, count))));
    for (let i = 0; i < x.length; i++) if (x[i] !== y[i]) return false;
  }
  return true;
}

/**
 * An embedding that is stored under its own name is used, and an absent one is tied as the config says. A tied output
 * layer is always the target's embedding: some published models hold an untrained lm_head beside it.
 */
async function findEmbeddings(file: OpenFile, inventory: Inventory, config: ModelConfig) {
  const { vocabSize, sourceVocabSize, dModel, tieOutput } = config;
  const matrix = (name: string, rows = vocabSize): Checked | undefined => inventory.find(name, [rows, dModel]);
  const [ownSource, ownTarget] = [matrix(SOURCE_EMBEDDING, sourceVocabSize), matrix(TARGET_EMBEDDING)];
  const output = matrix(OUTPUT_WEIGHT) ?? (tieOutput ? undefined : lacks(OUTPUT_WEIGHT));
  const tied = tieOutput ? output : undefined;
  const shared = sourceVocabSize ? undefined : (matrix(SHARED) ?? ownTarget ?? ownSource ?? tied ?? lacks(SHARED));
  const source = ownSource ?? shared ?? lacks(SOURCE_EMBEDDING);
  const target = ownTarget ?? shared ?? tied ?? lacks(TARGET_EMBEDDING);
  return {
    target,
    source: !sourceVocabSize && (await areEqual(file, source, target)) ? undefined : source,
    output: tieOutput ? undefined : output,
  };
}

/** Older files hold the sinusoids. A table that has been changed is kept. */
async function findLearnedPositions(file: OpenFile, inventory: Inventory, config: ModelConfig) {
  const tables = POSITION_TABLES.map((name) => inventory.find(name, [config.maxPositions, config.dModel]));
  const stored = tables.filter((table) => table !== undefined);
  if (stored.length === 0) return undefined;
  const expected = sinusoids(config);
  for (const table of stored) {
    if ((await floatsOf(file, table)).every((x, i) => Math.abs(x - expected[i]) <= POSITION_TOLERANCE)) continue;
    if (stored.length === 2 && (await areEqual(file, stored[0], stored[1]))) return table;
    throw new Error("its encoder and decoder have different tables of positions, and Dragoman's models have one");
  }
  return undefined;
}

/** Completes the config by what the file holds. Throws an Error whose message is the fault. */
export async function matchTensors(file: OpenFile, tensors: FileTensors, stated: ModelConfig): Promise<MarianWeights> {
  const inventory = new Inventory(tensors);
  const { source, target, output } = await findEmbeddings(file, inventory, stated);
  const positions = await findLearnedPositions(file, inventory, stated);
  const bias = inventory.find(OUTPUT_BIAS, [1, stated.vocabSize]);
  const config: ModelConfig = {
    ...stated,
    positions: positions ? "learned" : stated.positions,
    tieOutput: !output,
    sourceVocabSize: source?.shape[0],
    logitBias: bias !== undefined && (await floatsOf(file, bias)).some((x) => x !== 0),
  };
  const tables = {
    embedding: target.name,
    sourceEmbedding: source?.name,
    learnedPositions: positions?.name,
    "output.weight": output?.name,
    "output.bias": OUTPUT_BIAS,
  };
  const parts = new Map<Slot, Checked[]>();
  for (const slot of new Layout(config).slots) {
    const { names, shape } = partsOf(slot, tables);
    parts.set(
      slot,
      names.map((name) => inventory.find(name, shape) ?? lacks(name)),
    );
  }
  const [extra] = inventory.unused;
  if (extra !== undefined) throw new Error(`it holds a tensor ${extra}, which the model's config has no place for`);
  return { config, parts };
}

/** Each slot's numbers in turn, all in one buffer. */
export async function* readParts(file: OpenFile, { parts }: MarianWeights): AsyncGenerator<[Slot, Float32Array]> {
  const buffer = new Float32Array(Math.max(...[...parts.keys()].map((slot) => slot.count)));
  for (const [slot, tensors] of parts) {
    const count = slot.count / tensors.length;
    for (const [i, tensor] of tensors.entries()) {
      const floats = buffer.subarray(i * count, (i + 1) * count);
      await readFloats(file, tensor, floats);
      checkFinite(floats, tensor.name);
    }
    yield [slot, buffer.subarray(0, slot.count)];
  }
}
