import * as z from "zod";

export const wholeNumber = (least: number, most: number): z.ZodInt => {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.int({ error }).min(least, { error }).max(most, { error });
};

export const fraction = z.number({ error: "must be a number from 0 up to, but not including, 1" }).min(0).lt(1);

export const positiveNumber = z.number({ error: "must be a number above 0" }).positive();

export const oneOf = <const Name extends string>(...names: Name[]): z.ZodEnum<{ [Key in Name]: Key }> =>
  z.enum(names, { error: `must be ${names.map((name) => `"${name}"`).join(" or ")}` });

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
  positions: oneOf("sinusoidal", "learned"),
  /** The most tokens that a sentence may have, on either side. */
  maxPositions: wholeNumber(2, 8192),
  /** On the embeddings, and on each sub-layer's output. */
  dropout: fraction,
  attentionDropout: fraction,
});

export type ModelConfig = Readonly<z.infer<typeof modelSchema>>;
