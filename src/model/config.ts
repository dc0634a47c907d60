import * as z from "zod";
import { fraction, oneOf, positiveNumber, trueOrFalse, wholeNumber } from "../validate.ts";

/** What defines a model, with the paper's names where it has them. */
export const modelSchema = z.strictObject({
  vocabSize: wholeNumber(2, 1_000_000),
  encoderLayers: wholeNumber(1, 256),
  decoderLayers: wholeNumber(1, 256),
  dModel: wholeNumber(1, 16_384),
  /** The feed-forward network's inner width. */
  dFF: wholeNumber(1, 65_536),
  heads: wholeNumber(1, 256),
  /** The width of one head's queries and keys. */
  dK: wholeNumber(1, 4096),
  /** The width of one head's values. */
  dV: wholeNumber(1, 4096),
  norm: oneOf("post", "pre"),
  normEpsilon: positiveNumber,
  /** `sinusoidal-halves` has all the sines before all the cosines, as Marian's models have. */
  positions: oneOf("sinusoidal", "sinusoidal-halves", "learned"),
  /** The most tokens that a sentence may have, on either side. */
  maxPositions: wholeNumber(2, 8192),
  /** On the embeddings, and on each sub-layer's output. */
  dropout: fraction,
  attentionDropout: fraction,

  // The ways in which Marian's models differ from the paper's. When a key is absent, the paper holds.
  activation: oneOf("relu", "swish").optional(),
  /** Whether embeddings are multiplied by sqrt(d_model). */
  scaleEmbedding: trueOrFalse.optional(),
  /** Whether the output layer shares the target's embedding matrix. */
  tieOutput: trueOrFalse.optional(),
  /** The size of an embedding matrix that the source has to itself. `vocabSize` is then the target's. */
  sourceVocabSize: wholeNumber(2, 1_000_000).optional(),
  /** Whether the logits have a bias. It is never learned. */
  logitBias: trueOrFalse.optional(),
  /** The token whose embedding starts the decoder, in place of a zero vector. That row is never learned. */
  startToken: wholeNumber(0, 999_999).optional(),
});

export type ModelConfig = Readonly<z.infer<typeof modelSchema>>;
