/** Marian's settings, which a model's file holds as YAML, to a config and back. */
import type { ModelConfig } from "../../model/config.ts";

export const SETTINGS_ITEM = "special:model.yml";

export type Settings = Readonly<Record<string, unknown>>;

/** What Dragoman can compute. The first value is the one that is written, and an absent key is taken to have it. */
const SUPPORTED: Readonly<Record<string, readonly unknown[]>> = {
  type: ["transformer"],
  "right-left": [false],
  ulr: [false],
  "lemma-dim-emb": [0],
  "factors-dim-emb": [0],
  "transformer-decoder-autoreg": ["self-attention", "rnn"],
  "transformer-ffn-activation": ["swish", "relu"],
  "transformer-ffn-depth": [2],
  "transformer-decoder-ffn-depth": [0, 2],
  "transformer-preprocess": ["", "d"],
  "transformer-postprocess": ["dan", "an"],
  "transformer-postprocess-emb": ["d", ""],
  "transformer-postprocess-top": ["", "d"],
  "transformer-no-projection": [false],
  "transformer-rnn-projection": [false],
  "transformer-no-affine": [false],
  "transformer-no-bias": [false],
  "transformer-tied-layers": [[]],
  "transformer-train-position-embeddings": [false],
};

/** Mozilla trains on up to 200 tokens, and the engine cuts sentences at 128. */
const MOST_POSITIONS = 256;
export const NORM_EPSILON = 1e-6;

const hasSsru = (settings: Settings): boolean => settings["transformer-decoder-autoreg"] === "rnn";

/** The first setting that Dragoman has no layer for, as the file spells it. */
export function unsupportedIn(settings: Settings): string | undefined {
  const supported = {
    ...SUPPORTED,
    "transformer-decoder-dim-ffn": [0, settings["transformer-dim-ffn"]],
    ...(hasSsru(settings) && { "dec-cell": ["ssru"] }),
  };
  for (const [key, values] of Object.entries(supported)) {
    const stated = JSON.stringify(settings[key] ?? values[0]);
    if (!values.some((value) => JSON.stringify(value) === stated)) return `${key}: ${stated.slice(0, 40)}`;
  }
  return undefined;
}

function counted(key: string, value: unknown): number {
  if (typeof value === "number" && Number.isInteger(value) && value > 0) return value;
  throw new Error(`its settings give no whole number for ${key}`);
}

/** Its sizes have yet to be held to Dragoman's limits. A plain Error says what is wrong with the settings. */
export function configOf(settings: Settings): ModelConfig {
  const size = (key: string): number => counted(key, settings[key]);
  const vocabularies = settings["dim-vocabs"];
  const [sourceSize, vocabSize] = [0, 1].map((i) =>
    counted("dim-vocabs", Array.isArray(vocabularies) && vocabularies[i]),
  );
  const [dModel, heads] = [size("dim-emb"), size("transformer-heads")];
  if (dModel % heads !== 0) throw new Error(`its ${heads} heads do not divide its width of ${dModel}`);
  const tiesAll = settings["tied-embeddings-all"] === true;
  return {
    ...{ vocabSize, encoderLayers: size("enc-depth"), decoderLayers: size("dec-depth") },
    ...{ dModel, dFF: size("transformer-dim-ffn"), heads, dK: dModel / heads, dV: dModel / heads },
    ...{ maxPositions: MOST_POSITIONS, dropout: 0, attentionDropout: 0 },
    ...{ norm: "post", normEpsilon: NORM_EPSILON, positions: "sinusoidal-tensor2tensor", ssru: hasSsru(settings) },
    activation: settings["transformer-ffn-activation"] === "relu" ? "relu" : "swish",
    logitBias: settings["output-omit-bias"] !== true,
    ...(!tiesAll && settings["tied-embeddings"] !== true && { tieOutput: false }),
    ...(!tiesAll && settings["tied-embeddings-src"] !== true && { sourceVocabSize: sourceSize }),
  };
}

/** For a config that expressible.ts has passed. */
export function settingsOf(config: ModelConfig): Settings {
  const { vocabSize, sourceVocabSize, ssru, activation = "relu" } = config;
  return {
    ...Object.fromEntries(Object.entries(SUPPORTED).map(([key, [value]]) => [key, value])),
    "dim-vocabs": [sourceVocabSize ?? vocabSize, vocabSize],
    "dim-emb": config.dModel,
    "enc-depth": config.encoderLayers,
    "dec-depth": config.decoderLayers,
    "dec-cell": "ssru",
    "tied-embeddings": sourceVocabSize !== undefined,
    "tied-embeddings-src": false,
    "tied-embeddings-all": sourceVocabSize === undefined,
    "output-omit-bias": false,
    "transformer-heads": config.heads,
    "transformer-dim-ffn": config.dFF,
    "transformer-ffn-activation": activation,
    "transformer-decoder-autoreg": ssru ? "rnn" : "self-attention",
    "transformer-guided-alignment-layer": "last",
  };
}
