import type { ModelConfig } from "../../src/model/config.ts";

const T5 = {
  norm: "pre",
  positions: "relative",
  ...{ normEpsilon: 1e-6, rmsNorm: true, biases: false, scaleScores: false, scaleEmbedding: false },
  ...{ distanceBuckets: 8, farthestDistance: 6, startToken: 1, learnStartToken: true },
} as const;
const BART = { positions: "learned-per-stack", embeddingNorm: true, startToken: 0, learnStartToken: true } as const;

/** How each shape of published model departs from the paper, to be put on top of any small config. */
export const ARCHITECTURES = {
  t5: { ...T5, scaleOutput: true },
  flan: { ...T5, activation: "gelu-tanh", gated: true, tieOutput: false },
  m2m100: { norm: "pre", positions: "sinusoidal-fairseq", startToken: 0, learnStartToken: true },
  mbart: { ...BART, norm: "pre", activation: "gelu", logitBias: true },
  bart: { ...BART, norm: "post", activation: "gelu", scaleEmbedding: false },
  student: { ssru: true, norm: "post", normEpsilon: 1e-6, positions: "sinusoidal-tensor2tensor" },
} as const satisfies Record<string, Partial<ModelConfig>>;
