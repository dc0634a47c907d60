/** What a model is, apart from its sizes: the paper's Transformer, or a list of departures from it. */
import * as z from "zod/mini";
import { CURVES } from "../backends/kernels.ts";
import { oneOf, positiveNumber, trueOrFalse, wholeNumber } from "../base/validate.ts";

const architectureSchema = z.strictObject({
  norm: oneOf("post", "pre"),
  normEpsilon: positiveNumber,
  /** Norms do not take the mean out. */
  rmsNorm: trueOrFalse,
  /** Each stack normalises the sum of embedding and position. */
  embeddingNorm: trueOrFalse,
  /** Whether linear layers and norms have biases. */
  biases: trueOrFalse,

  /** The paper has `sinusoidal`, and tries `learned`. variants/ has the others. */
  positions: oneOf(
    "sinusoidal",
    "learned",
    "sinusoidal-halves",
    "sinusoidal-fairseq",
    "sinusoidal-tensor2tensor",
    "learned-per-stack",
    "relative",
  ),
  /** For relative positions: how many kinds of distance there are, and from which distance on all are alike. */
  distanceBuckets: wholeNumber(4, 256),
  farthestDistance: wholeNumber(2, 8192),
  /** Whether attention's scores are divided by sqrt(d_k). */
  scaleScores: trueOrFalse,
  /** The decoder has a recurrent unit in place of its self-attention. */
  ssru: trueOrFalse,

  activation: oneOf(...CURVES),
  /** The feed-forward network multiplies its activations by a second projection. */
  gated: trueOrFalse,

  /** Whether embeddings are multiplied by sqrt(d_model). */
  scaleEmbedding: trueOrFalse,
  /** Whether the decoder's output is divided by sqrt(d_model). */
  scaleOutput: trueOrFalse,
  /** Whether the output layer shares the target's embedding matrix. */
  tieOutput: trueOrFalse,
  /** Whether the logits have a bias. It is never learned. */
  logitBias: trueOrFalse,
  /** The size of an embedding matrix that the source has to itself. `vocabSize` is then the target's. */
  sourceVocabSize: z.optional(wholeNumber(2, 1_000_000)),
  /** The token whose embedding starts the decoder, in place of a zero vector. */
  startToken: z.optional(wholeNumber(0, 999_999)),
  /** Whether that token's row is learned like any other. Marian's only stands in for the zero vector. */
  learnStartToken: trueOrFalse,
});

export type Architecture = Readonly<z.infer<typeof architectureSchema>>;

export const PAPER: Architecture = {
  ...{ norm: "post", normEpsilon: 1e-5, rmsNorm: false, embeddingNorm: false, biases: true },
  ...{ positions: "sinusoidal", distanceBuckets: 32, farthestDistance: 128, scaleScores: true, ssru: false },
  ...{ activation: "relu", gated: false },
  ...{ scaleEmbedding: true, scaleOutput: false, tieOutput: true, logitBias: false, learnStartToken: false },
};

/** As a model stores it: where a key is absent, the paper holds. */
export const departuresSchema = z.strictObject({
  ...z.partial(architectureSchema).shape,
  ...z.pick(architectureSchema, { norm: true, normEpsilon: true, positions: true }).shape,
});

export type Departures = Readonly<z.infer<typeof departuresSchema>>;

export const ARCHITECTURE_KEYS = z.keyof(architectureSchema).options;

export function architectureOf(departures: Departures): Architecture {
  const stated = ARCHITECTURE_KEYS.filter((key) => departures[key] !== undefined);
  return { ...PAPER, ...Object.fromEntries(stated.map((key) => [key, departures[key]])) };
}
