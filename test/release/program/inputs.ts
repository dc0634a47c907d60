/** The working folder holds `model`, `marian` and `pairs.tsv`. */
import type { CleaningOptions, Device, DeviceOptions, Pair, Precision, ReadingOptions } from "dragoman";

export const SOURCE = "Has he eaten the apples?";
export const TARGET = "Hat er die Äpfel gegessen?";
export const PAIRS: readonly Pair[] = [[SOURCE, TARGET]];
/** Within the Marian model's few subwords. */
export const WORDS: readonly Pair[] = [["the cat", "die Katze"]];

export const DEVICES: readonly Device[] = ["auto", "cpu", "wasm", "cuda"];
export const PRECISIONS: readonly Precision[] = ["float32", "bfloat16", "int8"];
export const FORMATS: readonly ReadingOptions["format"][] = ["parallel", "tsv", "csv", "jsonl", "tmx", "sgml"];

export const signal = new AbortController().signal;
export const onNotice = (_message: string): void => {};
export const DEVICE: DeviceOptions = { device: "cpu", precision: "float32", threads: 1, onNotice };
export const READING: ReadingOptions = { format: "csv", encoding: "utf-8", columns: "1,2", delimiter: "\t" };
export const CLEANING: CleaningOptions = { maxCharacters: 500, maxRatio: 9, keepDuplicates: true, keepEmpty: true };

/** Every key of `--set`. */
export const KEYS = {
  ...({ preset: "tiny", subwords: "bpe", vocabSize: 330, layers: 1, encoderLayers: 1, decoderLayers: 1 } as const),
  ...({ dModel: 8, dFF: 8, heads: 2, dK: 4, dV: 4, norm: "post", normEpsilon: 1e-5, maxPositions: 128 } as const),
  ...({ positions: "sinusoidal-halves", activation: "swish", scaleEmbedding: true, tieOutput: true } as const),
  ...{ sourceVocabSize: 330, logitBias: true, startToken: 0, dropout: 0.1, attentionDropout: 0.1, seed: 2 },
  ...{ steps: 2, minutes: 60, batchTokens: 64, microBatchTokens: 32, maxPairTokens: 100, learningRate: 0.01 },
  ...{ warmupSteps: 1, cooldown: 0.5, adamBeta1: 0.8, adamBeta2: 0.9, adamEpsilon: 1e-8, clipNorm: 2 },
  ...{ labelSmoothing: 0.2, extras: true, weightDecay: 0.1, bothDirections: 0.5, validation: true },
  ...{ validateEvery: 2, patience: 3, checkpointEvery: 1, averageCheckpoints: 2 },
} as const;
