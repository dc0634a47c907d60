/** transformers' config.json for a Marian model, in both directions. */
import * as z from "zod";
import { DragomanError } from "../../errors.ts";
import { type ModelConfig, modelSchema } from "../../model/config.ts";
import { trueOrFalse, validated } from "../../validate.ts";

/** transformers has no setting for it. */
const MARIAN_EPSILON = 1e-5;

const { shape: ours } = modelSchema;

/** The defaults are those of transformers, which may leave them out of the file. */
const marianSchema = z.object({
  vocab_size: ours.vocabSize.default(58_101),
  decoder_vocab_size: ours.vocabSize.nullish(),
  d_model: ours.dModel.default(1024),
  encoder_layers: ours.encoderLayers.default(12),
  decoder_layers: ours.decoderLayers.default(12),
  encoder_attention_heads: ours.heads.default(16),
  decoder_attention_heads: ours.heads.default(16),
  encoder_ffn_dim: ours.dFF.default(4096),
  decoder_ffn_dim: ours.dFF.default(4096),
  max_position_embeddings: ours.maxPositions.default(1024),
  activation_function: z.string().default("gelu"),
  scale_embedding: trueOrFalse.default(false),
  share_encoder_decoder_embeddings: trueOrFalse.default(true),
  tie_word_embeddings: trueOrFalse.default(true),
  normalize_before: trueOrFalse.optional(),
  dropout: ours.dropout.default(0.1),
  attention_dropout: ours.attentionDropout.default(0),
});

type MarianConfig = z.infer<typeof marianSchema>;

function unsupportedFeature(marian: MarianConfig): string | undefined {
  const { activation_function: activation } = marian;
  if (!["relu", "swish", "silu"].includes(activation)) {
    return `an activation_function other than relu and swish (${JSON.stringify(activation.slice(0, 40))})`;
  }
  if (marian.normalize_before) return "normalize_before";
  if (marian.d_model % marian.encoder_attention_heads !== 0) return "a d_model that its heads do not divide";
  const unlike = (["attention_heads", "ffn_dim"] as const).find(
    (key) => marian[`encoder_${key}`] !== marian[`decoder_${key}`],
  );
  return unlike && `an encoder_${unlike} that differs from its decoder_${unlike}`;
}

/** As far as config.json tells. The weights have a say too. */
export function fromMarianConfig(json: unknown, path: string): ModelConfig {
  const marian = validated(marianSchema, json, path);
  const unsupported = unsupportedFeature(marian);
  if (unsupported) {
    throw new DragomanError(
      `${path} describes a model with ${unsupported}, which Dragoman cannot run. Use another model.`,
    );
  }
  const shared = marian.share_encoder_decoder_embeddings;
  const headWidth = marian.d_model / marian.encoder_attention_heads;
  const config = {
    vocabSize: (!shared && marian.decoder_vocab_size) || marian.vocab_size,
    encoderLayers: marian.encoder_layers,
    decoderLayers: marian.decoder_layers,
    dModel: marian.d_model,
    dFF: marian.encoder_ffn_dim,
    heads: marian.encoder_attention_heads,
    dK: headWidth,
    dV: headWidth,
    norm: "post",
    normEpsilon: MARIAN_EPSILON,
    positions: "sinusoidal-halves",
    maxPositions: marian.max_position_embeddings,
    dropout: marian.dropout,
    attentionDropout: marian.attention_dropout,
    activation: marian.activation_function === "relu" ? "relu" : "swish",
    scaleEmbedding: marian.scale_embedding,
    tieOutput: marian.tie_word_embeddings,
    sourceVocabSize: shared ? undefined : marian.vocab_size,
  } satisfies ModelConfig;
  return validated(modelSchema, config, path);
}

/** Names all that stands in the way at once, since each try takes a training run. */
export function refuseInexpressible(name: string, config: ModelConfig): void {
  const { norm, positions, normEpsilon, dModel, heads, dK, dV } = config;
  const width = dModel / heads;
  const widths = Number.isInteger(width)
    ? `--set dK=${width} --set dV=${width}`
    : "--set heads=N, an N that divides dModel";
  const checks = [
    [norm !== "post", "pre-norm", "--set norm=post"],
    [positions === "learned", "learned positions", "--set positions=sinusoidal"],
    [normEpsilon !== MARIAN_EPSILON, `a normEpsilon of ${normEpsilon}`, `--set normEpsilon=${MARIAN_EPSILON}`],
    [dK !== width || dV !== width, "heads whose dK or dV is not dModel / heads", widths],
  ] as const;
  const found = checks.filter(([inTheWay]) => inTheWay);
  if (found.length === 0) return;
  throw new DragomanError(
    `${name} has ${found.map(([, what]) => what).join(" and ")}, which Marian's format cannot express. ` +
      `Train with ${found.map(([, , option]) => option).join(" ")}, or export with --format dragoman.`,
  );
}

export function toMarianConfig(config: ModelConfig): MarianConfig & Record<string, unknown> {
  return {
    model_type: "marian",
    architectures: ["MarianMTModel"],
    is_encoder_decoder: true,
    vocab_size: config.sourceVocabSize ?? config.vocabSize,
    decoder_vocab_size: config.vocabSize,
    d_model: config.dModel,
    encoder_layers: config.encoderLayers,
    decoder_layers: config.decoderLayers,
    encoder_attention_heads: config.heads,
    decoder_attention_heads: config.heads,
    encoder_ffn_dim: config.dFF,
    decoder_ffn_dim: config.dFF,
    max_position_embeddings: config.maxPositions,
    activation_function: config.activation ?? "relu",
    scale_embedding: config.scaleEmbedding ?? true,
    share_encoder_decoder_embeddings: config.sourceVocabSize === undefined,
    tie_word_embeddings: config.tieOutput ?? true,
    dropout: config.dropout,
    attention_dropout: config.attentionDropout,
  };
}
