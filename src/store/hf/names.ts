/** From Dragoman's slots to the tensors of a family. */
import type { StackName } from "../../model/blocks.ts";
import type { ModelConfig } from "../../model/config.ts";
import type { Slot } from "../../model/layout.ts";
import type { Family, LinearPart, StackNames } from "./family.ts";

export const OUTPUT_WEIGHT = "lm_head.weight";
export const OUTPUT_BIAS = "final_logits_bias";

/** The names under which a family may store its embeddings. */
export function embeddingNames(family: Family, config: ModelConfig): Record<"shared" | "source" | "target", string> {
  const [source, target] = (["encoder", "decoder"] as const).map((stack) => family.namesIn(stack, config).embedding);
  return { shared: `${family.sharedEmbedding}.weight`, source: `${source}.weight`, target: `${target}.weight` };
}

export interface Parts {
  /** Of the tensors that make up a slot, one below the other. */
  readonly names: readonly string[];
  /** Of each. */
  readonly shape: readonly number[];
}

/**
 * Here a norm is named after the sub-layer that it follows. transformers names a pre-norm after the one that it
 * precedes, so every name moves along by one, and the last is the stack's own.
 */
function normName(
  names: StackNames,
  stack: StackName,
  config: ModelConfig,
  layer: number,
  part: string,
): string | undefined {
  const sublayers =
    stack === "encoder" ? (["self", "feedForward"] as const) : (["self", "cross", "feedForward"] as const);
  const place =
    layer * sublayers.length + sublayers.findIndex((name) => `${name}Norm` === part) + Number(config.norm === "pre");
  const theirLayer = Math.floor(place / sublayers.length);
  if (theirLayer === config[`${stack}Layers`]) return names.topNorm;
  return `${names.layer(theirLayer)}.${names.norms[sublayers[place % sublayers.length]]}`;
}

function modulesOf(family: Family, config: ModelConfig, slot: string): readonly (string | undefined)[] {
  const [stack, part, index, ...rest] = slot.split("."); // "decoder.layers.0.cross.memory.weight"
  const stackName = stack as StackName;
  const names = family.namesIn(stackName, config);
  if (part === "inputNorm") return [`${names.layer(0)}.${names.norms.self}`];
  if (part !== "layers") return [names[part as "embeddingNorm" | "positions" | "distances"]];
  const inLayer = rest.slice(0, -1).join(".");
  if (inLayer.endsWith("Norm")) return [normName(names, stackName, config, Number(index), inLayer)];
  return names.linears[inLayer as LinearPart].map((name) => `${names.layer(Number(index))}.${name}`);
}

/** `tables` names the tensor for each slot that is outside the stacks. */
export function partsOf(
  family: Family,
  config: ModelConfig,
  { name, shape, role }: Slot,
  tables: Readonly<Record<string, string | undefined>>,
): Parts {
  const table = tables[name];
  if (table !== undefined) return { names: [table], shape: table === OUTPUT_BIAS ? [1, ...shape] : shape };
  const names = modulesOf(family, config, name).map((module) => `${module}.${role === "bias" ? "bias" : "weight"}`);
  return { names, shape: shape.with(0, shape[0] / names.length) };
}
