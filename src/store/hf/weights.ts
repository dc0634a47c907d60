/** Matches the tensors of a family's files to Dragoman's slots. */
import { DragomanError } from "../../base/errors.ts";
import type { ModelConfig } from "../../model/config.ts";
import { Layout, type Slot } from "../../model/layout.ts";
import { tabulate } from "../../model/sinusoids.ts";
import { marianWaves } from "../../model/variants/sinusoids-in-halves.ts";
import type { Folder } from "../folder.ts";
import { describeType } from "../tensors.ts";
import type { Family } from "./family.ts";
import { embeddingNames, OUTPUT_BIAS, OUTPUT_WEIGHT, partsOf } from "./names.ts";
import { areEqual, floatsOf } from "./numbers.ts";
import { REMEDY, type Shards, type ShardTensor } from "./shards.ts";

/** Sinusoids that were saved in bfloat16 are this far off. */
const POSITION_TOLERANCE = 2 ** -8;

export interface Matched {
  readonly config: ModelConfig;
  readonly parts: ReadonlyMap<Slot, readonly ShardTensor[]>;
}

/** Hands out the tensors, and remembers which were never asked for. */
class Inventory {
  readonly unused: Set<string>;

  constructor(
    readonly folder: Folder,
    readonly family: Family,
    private readonly shards: Shards,
  ) {
    this.unused = new Set([...shards.tensors.keys()].filter((name) => !family.unused?.test(name)));
  }

  find(name: string, shape: readonly number[]): ShardTensor | undefined {
    const tensor = this.shards.tensors.get(name);
    if (tensor && (!["F32", "F16", "BF16"].includes(tensor.dtype) || tensor.shape.join() !== shape.join())) {
      this.refuse(
        `${name} is ${describeType(tensor)}, but the config calls for 16- or 32-bit floats [${shape.join(", ")}]`,
      );
    }
    this.unused.delete(name);
    return tensor;
  }

  lacks(name: string): never {
    this.refuse(`it lacks the tensor ${name}, which the config calls for`);
  }

  refuse(fault: string): never {
    const plain = fault.replace(/[\s\p{Cc}]+/gu, " "); // it may quote the file
    throw new DragomanError(`${this.shards.path} does not match its config.json: ${plain}. ${REMEDY}`);
  }
}

/** Any one copy of a tied matrix may be the stored one. A copy that differs from the others is used as it is. */
async function findEmbeddings(inventory: Inventory, config: ModelConfig) {
  const { folder, family } = inventory;
  const { vocabSize, sourceVocabSize, dModel, tieOutput } = config;
  const names = embeddingNames(family, config);
  const matrix = (name: string, rows = vocabSize): ShardTensor | undefined => inventory.find(name, [rows, dModel]);
  const [ownSource, ownTarget] = [matrix(names.source, sourceVocabSize), matrix(names.target)];
  const output = matrix(OUTPUT_WEIGHT) ?? (tieOutput ? undefined : inventory.lacks(OUTPUT_WEIGHT));
  const tied = tieOutput ? output : undefined;
  const shared = sourceVocabSize
    ? undefined
    : (matrix(names.shared) ?? ownTarget ?? ownSource ?? tied ?? inventory.lacks(names.shared));
  const source = ownSource ?? shared ?? inventory.lacks(names.source);
  const target = ownTarget ?? shared ?? tied ?? inventory.lacks(names.target);
  const isTied = tieOutput && (!output || family.distrustsOutput || (await areEqual(folder, output, target)));
  return {
    target,
    source: !sourceVocabSize && (await areEqual(folder, source, target)) ? undefined : source,
    output: isTied ? undefined : output,
  };
}

/** Marian's older files hold the sinusoids. A table that has been changed is kept. */
async function findLearnedPositions(inventory: Inventory, config: ModelConfig): Promise<ShardTensor | undefined> {
  if (config.positions !== "sinusoidal-halves") return undefined;
  const { folder, family } = inventory;
  const stored = (["encoder", "decoder"] as const).flatMap(
    (stack) =>
      inventory.find(`${family.namesIn(stack, config).positions}.weight`, [config.maxPositions, config.dModel]) ?? [],
  );
  const expected = stored.length > 0 ? tabulate(config, marianWaves) : [];
  for (const table of stored) {
    if ((await floatsOf(folder, table)).every((x, i) => Math.abs(x - expected[i]) <= POSITION_TOLERANCE)) continue;
    if (stored.length === 2 && (await areEqual(folder, stored[0], stored[1]))) return table;
    inventory.refuse("its encoder and decoder have different tables of positions, in place of sinusoids");
  }
  return undefined;
}

/** Completes the config by what the files hold. */
export async function matchTensors(
  folder: Folder,
  family: Family,
  shards: Shards,
  stated: ModelConfig,
): Promise<Matched> {
  const inventory = new Inventory(folder, family, shards);
  const { source, target, output } = await findEmbeddings(inventory, stated);
  const positions = await findLearnedPositions(inventory, stated);
  const bias = family.hasLogitBias ? inventory.find(OUTPUT_BIAS, [1, stated.vocabSize]) : undefined;
  const config: ModelConfig = {
    ...stated,
    positions: positions ? "learned" : stated.positions,
    tieOutput: !output,
    sourceVocabSize: source?.shape[0],
    logitBias: bias !== undefined && (await floatsOf(folder, bias)).some((x) => x !== 0),
  };
  const tables = {
    embedding: target.name,
    sourceEmbedding: source?.name,
    learnedPositions: positions?.name,
    "output.weight": output?.name,
    "output.bias": OUTPUT_BIAS,
  };
  const parts = new Map<Slot, ShardTensor[]>();
  for (const slot of new Layout(config).slots) {
    const { names, shape } = partsOf(family, config, slot, tables);
    parts.set(
      slot,
      names.map((name) => inventory.find(name, shape) ?? inventory.lacks(name)),
    );
  }
  const [extra] = inventory.unused;
  if (extra !== undefined) inventory.refuse(`it holds a tensor ${extra}, which the config has no place for`);
  return { config, parts };
}
