import * as z from "zod/mini";
import { fraction, wholeNumber } from "../base/validate.ts";
import { departuresSchema } from "./architecture.ts";

/** A model's sizes and rates, with the paper's names where it has them. */
export const shapeSchema = z.strictObject({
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
  /** The most tokens that a sentence may have, on either side. */
  maxPositions: wholeNumber(2, 8192),
  /** On the embeddings, and on each sub-layer's output. */
  dropout: fraction,
  attentionDropout: fraction,
});

export const modelSchema = z.extend(shapeSchema, departuresSchema.shape);

export type ModelConfig = Readonly<z.infer<typeof modelSchema>>;
