/** Marian's tensors for each of our parameters. */
import type { ModelConfig } from "../../model/config.ts";
import type { Declaration } from "../../model/weights.ts";

export interface Parts {
  /** Equal shares of the parameter's rows, in order. */
  readonly names: readonly string[];
  /** Of each, as the file declares it: a product's weights are input by output, and a vector is one row. */
  readonly shape: readonly number[];
}

const attention = (ours: string, theirs: string, inputs: string): Record<string, string[]> => ({
  [`${ours}.input.weight`]: Array.from(inputs, (each) => `${theirs}_W${each}`),
  [`${ours}.input.bias`]: Array.from(inputs, (each) => `${theirs}_b${each}`),
  [`${ours}.output.weight`]: [`${theirs}_Wo`],
  [`${ours}.output.bias`]: [`${theirs}_bo`],
  [`${ours}Norm.gain`]: [`${theirs}_Wo_ln_scale`],
  [`${ours}Norm.bias`]: [`${theirs}_Wo_ln_bias`],
});

const IN_A_LAYER: Readonly<Record<string, readonly string[]>> = {
  ...attention("self", "self", "qkv"),
  ...attention("cross", "context", "q"),
  "cross.memory.weight": ["context_Wk", "context_Wv"],
  "cross.memory.bias": ["context_bk", "context_bv"],
  "feedForward.inner.weight": ["ffn_W1"],
  "feedForward.inner.bias": ["ffn_b1"],
  "feedForward.outer.weight": ["ffn_W2"],
  "feedForward.outer.bias": ["ffn_b2"],
  "feedForwardNorm.gain": ["ffn_ffn_ln_scale"],
  "feedForwardNorm.bias": ["ffn_ffn_ln_bias"],
};

const IN_AN_SSRU_LAYER: typeof IN_A_LAYER = {
  ...IN_A_LAYER,
  "self.input.weight": ["rnn_W", "rnn_Wf"],
  "self.forget.bias": ["rnn_bf"],
  "selfNorm.gain": ["rnn_ffn_ln_scale"],
  "selfNorm.bias": ["rnn_ffn_ln_bias"],
};

function namesOf({ ssru, sourceVocabSize }: ModelConfig, name: string): readonly string[] {
  const [, stack, layer, within] = /^(encoder|decoder)\.layers\.(\d+)\.(.+)$/.exec(name) ?? [];
  if (within) {
    const table = ssru && stack === "decoder" ? IN_AN_SSRU_LAYER : IN_A_LAYER;
    return table[within].map((part) => `${stack}_l${Number(layer) + 1}_${part}`);
  }
  const outside: Record<string, string> = {
    embedding: sourceVocabSize ? "decoder_Wemb" : "Wemb",
    sourceEmbedding: "encoder_Wemb",
    "output.weight": "decoder_ff_logit_out_Wt",
    "output.bias": "decoder_ff_logit_out_b",
  };
  return [outside[name]];
}

export function partsOf(config: ModelConfig, { name, shape: [rows, columns = 1], role }: Declaration): Parts {
  const names = namesOf(config, name);
  return { names, shape: role === "embedding" ? [rows, columns] : [columns, rows / names.length] };
}
