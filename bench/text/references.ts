/** People's translations, checked as if a model had written them and been sure of them. */
import { ModelLanguages, statedLanguages } from "../../src/languages/model-languages.ts";
import type { StoredModel } from "../../src/store/stored-model.ts";
import { translateText } from "../../src/text/pipeline.ts";
import type { SentenceModel } from "../../src/text/sentence-model.ts";
import type { Translation } from "../../src/text/translation.ts";

/** It answers every retry with the same words, so what a check wrongly misses ends as a warning. */
export function checkReference(stored: StoredModel, source: string, reference: string): Promise<Translation> {
  const { name, subwords, config, search } = stored;
  // Here a letter that the vocabulary lacks would be the vocabulary's fault.
  const tokens = subwords.target.encode(reference).filter((token) => token !== subwords.target.unknownToken);
  const model: SentenceModel = {
    ...{ name, subwords, maxPositions: config.maxPositions, languages: new ModelLanguages(statedLanguages(stored)) },
    search: async () => [{ tokens, score: 0, cut: false, logProbabilities: [...tokens, 0].map(() => -0.2) }],
    attention: async (from, to) => ({ encoder: [], decoder: [], cross: [[new Float32Array(from.length * to.length)]] }),
  };
  return translateText(source, { ...search, target: "de" }, model);
}
