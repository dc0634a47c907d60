import * as z from "zod/mini";
import { fraction, oneOf, positiveNumber, trueOrFalse, wholeNumber } from "../../base/validate.ts";
import { departuresSchema } from "../../model/architecture.ts";
import { modelSchema, shapeSchema } from "../../model/config.ts";
import { MIN_VOCABULARY_SIZE } from "../../subwords/learn-bpe.ts";

export const PRESET_NAMES = ["tiny", "small", "student", "base", "big"] as const;

const stepCount = wholeNumber(1, 1e9);
const share = z.number({ error: "must be a number from 0 to 1" }).check(z.gte(0), z.lte(1));
const zeroOrMore = z.number({ error: "must be a number, 0 or more" }).check(z.gte(0));

const trainingSchema = z.strictObject({
  /** A fine-tuned model has none. */
  preset: z.optional(oneOf(...PRESET_NAMES)),
  /** The kind to learn. Unset, it is BPE. */
  subwords: z.optional(oneOf("bpe", "wordpiece")),
  seed: wholeNumber(0, 2 ** 32 - 1),

  /** The run ends when either of these is spent. */
  steps: z.optional(stepCount),
  minutes: z.optional(positiveNumber),
  /** Target tokens for each update. */
  batchTokens: wholeNumber(1, 1e8),
  /** Tokens for each forward and backward pass, which bounds memory. Unset, it follows the device. */
  microBatchTokens: z.optional(wholeNumber(1, 1e6)),
  /** A pair with more tokens on either side is left out. */
  maxPairTokens: wholeNumber(2, 8192),

  /** The rate at the end of the warm-up. */
  learningRate: positiveNumber,
  warmupSteps: stepCount,
  /** The last share of the budget, over which the rate is brought down to 0. */
  cooldown: share,
  /** Unset, it is Adam. */
  optimizer: z.optional(oneOf("adam", "muon")),
  adamBeta1: fraction,
  adamBeta2: fraction,
  adamEpsilon: positiveNumber,
  clipNorm: zeroOrMore,
  labelSmoothing: fraction,

  /** Whether the recipe may pick the next two, which go beyond the paper. Unset, each is off. */
  extras: trueOrFalse,
  weightDecay: z.optional(zeroOrMore),
  /** The first share of the budget, in which half of the pairs are learned from target to source. */
  bothDirections: z.optional(share),

  validation: trueOrFalse,
  validateEvery: stepCount,
  /** Stop after this many validations with no gain; 0 for never. */
  patience: wholeNumber(0, 1e6),
  checkpointEvery: stepCount,
  averageCheckpoints: wholeNumber(1, 1000),
});

/** Everything that decides a run. docs/training.md lists the keys for users. */
export const settingsSchema = z.extend(modelSchema, trainingSchema.shape);

/** Of the architecture, what a new model may choose. The rest comes only with a model that is fine-tuned. */
const choosableSchema = z.extend(
  z.pick(departuresSchema, {
    norm: true,
    normEpsilon: true,
    ssru: true,
    scaleEmbedding: true,
    tieOutput: true,
    logitBias: true,
    sourceVocabSize: true,
    startToken: true,
  }),
  {
    positions: oneOf("sinusoidal", "sinusoidal-halves", "sinusoidal-tensor2tensor", "learned"),
    activation: oneOf("relu", "swish"),
  },
);

export type Settings = Readonly<z.infer<typeof settingsSchema>>;

/** What a user may set. `layers` stands for both depths. */
export const choicesSchema = z.extend(
  z.partial(z.extend(z.extend(shapeSchema, choosableSchema.shape), trainingSchema.shape)),
  {
    vocabSize: z.optional(wholeNumber(MIN_VOCABULARY_SIZE, 1_000_000)),
    layers: z.optional(modelSchema.shape.encoderLayers),
  },
);

/** A run's settings can be given as the choices of another. */
export type Choices = Readonly<Omit<z.infer<typeof choicesSchema>, "positions" | "activation">> &
  Partial<Pick<Settings, "positions" | "activation">>;

/** The choices as settings, with no key that is present but undefined. */
export function explicitSettings({ layers, ...choices }: Choices): Partial<Settings> {
  const entries = [["encoderLayers", layers], ["decoderLayers", layers], ...Object.entries(choices)];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
