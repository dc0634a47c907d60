/** The families that share BART's config keys and tensor names. Their `model_type` alone says how they differ. */
import * as z from "zod/mini";
import { trueOrFalse, validated } from "../../../base/validate.ts";
import type { Departures } from "../../../model/architecture.ts";
import { type ModelConfig, modelSchema } from "../../../model/config.ts";
import { cannotRun, curveNamed, type Family, nameOfCurve, type StackNames } from "../family.ts";

/** transformers has no setting for it. */
export const NORM_EPSILON = 1e-5;

const { shape: ours } = modelSchema;

/** The defaults are those of transformers, which may leave them out of the file. */
const bartSchema = z.object({
  vocab_size: z._default(ours.vocabSize, 50_265),
  d_model: z._default(ours.dModel, 1024),
  encoder_layers: z._default(ours.encoderLayers, 12),
  decoder_layers: z._default(ours.decoderLayers, 12),
  encoder_attention_heads: z._default(ours.heads, 16),
  decoder_attention_heads: z._default(ours.heads, 16),
  encoder_ffn_dim: z._default(ours.dFF, 4096),
  decoder_ffn_dim: z._default(ours.dFF, 4096),
  max_position_embeddings: z._default(ours.maxPositions, 1024),
  activation_function: z._default(z.string(), "gelu"),
  scale_embedding: z._default(trueOrFalse, false),
  tie_word_embeddings: z._default(trueOrFalse, true),
  dropout: z._default(ours.dropout, 0.1),
  attention_dropout: z._default(ours.attentionDropout, 0),
});

type Traits = Omit<Departures, "normEpsilon">;

function configFrom(json: z.infer<typeof bartSchema>, path: string, traits: Traits): ModelConfig {
  const headWidth = json.d_model / json.encoder_attention_heads;
  if (!Number.isInteger(headWidth)) cannotRun(path, "a d_model that its heads do not divide");
  for (const key of ["attention_heads", "ffn_dim"] as const) {
    if (json[`encoder_${key}`] !== json[`decoder_${key}`])
      cannotRun(path, `an encoder_${key} that differs from its decoder_${key}`);
  }
  return {
    vocabSize: json.vocab_size,
    ...{ encoderLayers: json.encoder_layers, decoderLayers: json.decoder_layers, dModel: json.d_model },
    ...{ dFF: json.encoder_ffn_dim, heads: json.encoder_attention_heads, dK: headWidth, dV: headWidth },
    ...{ maxPositions: json.max_position_embeddings, dropout: json.dropout, attentionDropout: json.attention_dropout },
    ...{ normEpsilon: NORM_EPSILON, activation: curveNamed(json.activation_function, path) },
    ...{ scaleEmbedding: json.scale_embedding, tieOutput: json.tie_word_embeddings },
    ...traits,
  };
}

const jsonOf: Family["jsonOf"] = (config) => ({
  ...{ vocab_size: config.vocabSize, d_model: config.dModel, max_position_embeddings: config.maxPositions },
  ...{ encoder_layers: config.encoderLayers, decoder_layers: config.decoderLayers },
  ...{ encoder_attention_heads: config.heads, decoder_attention_heads: config.heads },
  ...{ encoder_ffn_dim: config.dFF, decoder_ffn_dim: config.dFF },
  activation_function: nameOfCurve(config.activation ?? "relu"),
  ...{ scale_embedding: config.scaleEmbedding ?? true, tie_word_embeddings: config.tieOutput ?? true },
  ...{
    dropout: config.dropout,
    attention_dropout: config.attentionDropout,
  },
});

const namesIn = (stack: string): StackNames => ({
  embedding: `model.${stack}.embed_tokens`,
  layer: (index) => `model.${stack}.layers.${index}`,
  linears: {
    "self.input": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self.output": ["self_attn.out_proj"],
    "cross.input": ["encoder_attn.q_proj"],
    "cross.memory": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "cross.output": ["encoder_attn.out_proj"],
    "feedForward.inner": ["fc1"],
    "feedForward.outer": ["fc2"],
  },
  norms: { self: "self_attn_layer_norm", cross: "encoder_attn_layer_norm", feedForward: "final_layer_norm" },
  topNorm: `model.${stack}.layer_norm`,
  embeddingNorm: `model.${stack}.layernorm_embedding`,
  positions: `model.${stack}.embed_positions`,
});

function bartShaped(className: string, traits: Traits, schema = bartSchema): Family {
  return {
    ...{ className, jsonOf, namesIn, sharedEmbedding: "model.shared", hasLogitBias: true },
    configOf: (json, path) => configFrom(validated(schema, json, path), path, traits),
    // fairseq's bookkeeping, and a copy of its sinusoids.
    unused: /coder\.(version|embed_positions\.(weights|_float_tensor))$/,
  };
}

const BART = { positions: "learned-per-stack", embeddingNorm: true, learnStartToken: true } as const;

/** fairseq starts the decoder from the end token. */
const FAIRSEQ = { usualStartToken: 2 };

export const bart: Family = { ...bartShaped("BartForConditionalGeneration", { ...BART, norm: "post" }), ...FAIRSEQ };

export const mbart: Family = { ...bartShaped("MBartForConditionalGeneration", { ...BART, norm: "pre" }), ...FAIRSEQ };

/** NLLB-200 too. */
export const m2m100: Family = {
  ...bartShaped(
    "M2M100ForConditionalGeneration",
    { norm: "pre", positions: "sinusoidal-fairseq", learnStartToken: true },
    z.extend(bartSchema, {
      vocab_size: z._default(ours.vocabSize, 128_112),
      activation_function: z._default(z.string(), "relu"),
      scale_embedding: z._default(trueOrFalse, true),
      attention_dropout: z._default(ours.attentionDropout, 0.1),
    }),
  ),
  ...FAIRSEQ,
  hasLogitBias: false,
};

const marianSchema = z.extend(bartSchema, {
  vocab_size: z._default(ours.vocabSize, 58_101),
  decoder_vocab_size: z.nullish(ours.vocabSize),
  share_encoder_decoder_embeddings: z._default(trueOrFalse, true),
  normalize_before: z.optional(trueOrFalse),
});

const MARIAN = { norm: "post", positions: "sinusoidal-halves" } as const;

/** OPUS-MT. */
export const marian: Family = {
  ...bartShaped("MarianMTModel", MARIAN),
  configOf(given, path) {
    const json = validated(marianSchema, given, path);
    if (json.normalize_before) cannotRun(path, "normalize_before");
    const config = configFrom(json, path, { ...MARIAN, sourceVocabSize: undefined });
    if (json.share_encoder_decoder_embeddings) return config;
    return { ...config, sourceVocabSize: json.vocab_size, vocabSize: json.decoder_vocab_size ?? json.vocab_size };
  },
  jsonOf: (config) => ({
    ...jsonOf(config),
    vocab_size: config.sourceVocabSize ?? config.vocabSize,
    decoder_vocab_size: config.vocabSize,
    share_encoder_decoder_embeddings: config.sourceVocabSize === undefined,
  }),
  distrustsOutput: true,
};

/** Marian with pre-norm, which is how transformers can hold the compact models that are trained here. */
export const pegasus: Family = {
  ...bartShaped("PegasusForConditionalGeneration", { ...MARIAN, norm: "pre" }),
  tokenizer: "marian",
};
