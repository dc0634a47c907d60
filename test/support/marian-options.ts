import type { ModelConfig } from "../../src/model/config.ts";

/** Every way in which Marian's models differ from the paper's. The last token starts the decoder, as in theirs. */
export const marianOptions = (vocabSize: number) =>
  ({
    ...{ activation: "swish", positions: "sinusoidal-halves", scaleEmbedding: false, tieOutput: false },
    ...{ vocabSize, sourceVocabSize: vocabSize + 2, logitBias: true, startToken: vocabSize - 1 },
  }) as const satisfies Partial<ModelConfig>;
