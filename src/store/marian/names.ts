/** What transformers calls the parameters of a Marian model. */
import type { Slot } from "../../model/layout.ts";

export const SHARED = "model.shared.weight";
export const SOURCE_EMBEDDING = "model.encoder.embed_tokens.weight";
export const TARGET_EMBEDDING = "model.decoder.embed_tokens.weight";
export const OUTPUT_WEIGHT = "lm_head.weight";
export const OUTPUT_BIAS = "final_logits_bias";
export const POSITION_TABLES = ["model.encoder.embed_positions.weight", "model.decoder.embed_positions.weight"];

const LAYER_PARTS: Readonly<Record<string, readonly string[]>> = {
  "self.input": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
  "self.output": ["self_attn.out_proj"],
  selfNorm: ["self_attn_layer_norm"],
  "cross.input": ["encoder_attn.q_proj"],
  "cross.memory": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
  "cross.output": ["encoder_attn.out_proj"],
  crossNorm: ["encoder_attn_layer_norm"],
  "feedForward.inner": ["fc1"],
  "feedForward.outer": ["fc2"],
  feedForwardNorm: ["final_layer_norm"],
};

export interface Parts {
  /** Of the tensors that make up a slot, one below the other. */
  readonly names: readonly string[];
  /** Of each. */
  readonly shape: readonly number[];
}

/** `tables` names the tensor for each slot that is outside the layers. */
export function partsOf({ name, shape, role }: Slot, tables: Readonly<Record<string, string | undefined>>): Parts {
  const table = tables[name];
  if (table !== undefined) return { names: [table], shape: table === OUTPUT_BIAS ? [1, ...shape] : shape };
  const path = name.split("."); // "decoder.layers.0.cross.memory.weight"
  const [layer, ending] = [path.slice(0, 3).join("."), role === "bias" ? "bias" : "weight"];
  const names = LAYER_PARTS[path.slice(3, -1).join(".")].map((part) => `model.${layer}.${part}.${ending}`);
  return { names, shape: shape.with(0, shape[0] / names.length) };
}
