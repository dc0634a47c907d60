/** T5 and Flan-T5, and mT5. MADLAD-400 is a T5. */
import * as z from "zod/mini";
import { trueOrFalse, validated } from "../../../base/validate.ts";
import { architectureOf } from "../../../model/architecture.ts";
import { modelSchema } from "../../../model/config.ts";
import { cannotRun, curveNamed, type Family, nameOfCurve, type StackNames } from "../family.ts";

const { shape: ours } = modelSchema;

/** The defaults are those of transformers, which may leave them out of the file. */
const t5Schema = z.object({
  vocab_size: z._default(ours.vocabSize, 32_128),
  d_model: z._default(ours.dModel, 512),
  d_kv: z._default(ours.dK, 64),
  d_ff: z._default(ours.dFF, 2048),
  num_layers: z._default(ours.encoderLayers, 6),
  num_decoder_layers: z.nullish(ours.decoderLayers),
  num_heads: z._default(ours.heads, 8),
  n_positions: z._default(ours.maxPositions, 512),
  relative_attention_num_buckets: z._default(ours.distanceBuckets, 32),
  relative_attention_max_distance: z._default(ours.farthestDistance, 128),
  layer_norm_epsilon: z._default(ours.normEpsilon, 1e-6),
  dropout_rate: z._default(ours.dropout, 0.1),
  feed_forward_proj: z._default(z.string(), "relu"),
  dense_act_fn: z.optional(z.string()),
  tie_word_embeddings: z._default(trueOrFalse, true),
  scale_decoder_outputs: z.optional(trueOrFalse),
});

const mt5Schema = z.extend(t5Schema, {
  vocab_size: z._default(ours.vocabSize, 250_112),
  d_ff: z._default(ours.dFF, 1024),
  num_layers: z._default(ours.encoderLayers, 8),
  num_heads: z._default(ours.heads, 6),
  feed_forward_proj: z._default(z.string(), "gated-gelu"),
});

function configFrom(json: z.infer<typeof t5Schema>, path: string): ReturnType<Family["configOf"]> {
  const { feed_forward_proj: projection, relative_attention_num_buckets: buckets } = json;
  if (json.relative_attention_max_distance <= buckets / 2) cannotRun(path, "fewer distances than buckets");
  const curve = json.dense_act_fn ?? (projection === "gated-gelu" ? "gelu_new" : projection.replace(/^gated-/, ""));
  return {
    vocabSize: json.vocab_size,
    encoderLayers: json.num_layers,
    decoderLayers: json.num_decoder_layers ?? json.num_layers,
    ...{ dModel: json.d_model, dFF: json.d_ff, heads: json.num_heads, dK: json.d_kv, dV: json.d_kv },
    ...{ maxPositions: json.n_positions, dropout: json.dropout_rate, attentionDropout: json.dropout_rate },
    ...{ norm: "pre", normEpsilon: json.layer_norm_epsilon, rmsNorm: true, biases: false },
    ...{ positions: "relative", distanceBuckets: buckets, farthestDistance: json.relative_attention_max_distance },
    ...{ activation: curveNamed(curve, path), gated: projection.startsWith("gated-") },
    ...{ scaleScores: false, scaleEmbedding: false, learnStartToken: true },
    // transformers 5 saves every T5 as tied, and so has a key of its own for the scale that went with tying.
    scaleOutput: json.scale_decoder_outputs ?? json.tie_word_embeddings,
    tieOutput: json.tie_word_embeddings,
  };
}

export const t5: Family = {
  className: "T5ForConditionalGeneration",
  configOf: (json, path) => configFrom(validated(t5Schema, json, path), path),
  jsonOf(config) {
    const { activation, gated, ...architecture } = architectureOf(config);
    const curve = nameOfCurve(activation);
    return {
      vocab_size: config.vocabSize,
      ...{ d_model: config.dModel, d_kv: config.dK, d_ff: config.dFF, num_heads: config.heads },
      ...{ num_layers: config.encoderLayers, num_decoder_layers: config.decoderLayers },
      ...{ n_positions: config.maxPositions, dropout_rate: config.dropout, layer_norm_epsilon: config.normEpsilon },
      relative_attention_num_buckets: architecture.distanceBuckets,
      relative_attention_max_distance: architecture.farthestDistance,
      feed_forward_proj: gated ? `gated-${activation === "gelu-tanh" ? "gelu" : curve}` : curve,
      dense_act_fn: curve,
      tie_word_embeddings: architecture.tieOutput,
      scale_decoder_outputs: architecture.scaleOutput,
    };
  },
  usualStartToken: 0,
  sharedEmbedding: "shared",
  namesIn(stack, { gated }): StackNames {
    const [self, cross, last] = ["0.SelfAttention", "1.EncDecAttention", stack === "encoder" ? 1 : 2];
    return {
      embedding: `${stack}.embed_tokens`,
      layer: (index) => `${stack}.block.${index}.layer`,
      linears: {
        "self.input": [`${self}.q`, `${self}.k`, `${self}.v`],
        "self.output": [`${self}.o`],
        "cross.input": [`${cross}.q`],
        "cross.memory": [`${cross}.k`, `${cross}.v`],
        "cross.output": [`${cross}.o`],
        "feedForward.inner": (gated ? ["wi_0", "wi_1"] : ["wi"]).map((name) => `${last}.DenseReluDense.${name}`),
        "feedForward.outer": [`${last}.DenseReluDense.wo`],
      },
      norms: { self: "0.layer_norm", cross: "1.layer_norm", feedForward: `${last}.layer_norm` },
      topNorm: `${stack}.final_layer_norm`,
      distances: `${stack}.block.0.layer.${self}.relative_attention_bias`,
    };
  },
  hasLogitBias: false,
  unused: /EncDecAttention\.relative_attention_bias/,
};

export const mt5: Family = {
  ...t5,
  className: "MT5ForConditionalGeneration",
  configOf: (json, path) => ({ ...configFrom(validated(mt5Schema, json, path), path), scaleOutput: false }),
};
