import { attentionMaps } from "../model/attention-maps.ts";
import type { Transformer } from "../model/transformer.ts";
import type { Hypothesis } from "../search/beam.ts";
import type { StoredModel } from "../store/stored-model.ts";
import type { Searcher } from "./searcher.ts";
import type { SentenceModel, SentenceSearch } from "./sentence-model.ts";

interface Waiting {
  readonly source: readonly number[];
  readonly search: SentenceSearch;
  resolve(hypotheses: Hypothesis[]): void;
  reject(error: unknown): void;
}

/** The model as one call sees it. Its searches are gathered until the event loop turns, and then run together. */
export function gatheringModel(
  { name, languages, subwords, config }: StoredModel,
  model: Transformer,
  searcher: Searcher,
  signal?: AbortSignal,
): SentenceModel {
  const waiting: Waiting[] = [];

  async function run(): Promise<void> {
    const all = waiting.splice(0);
    try {
      const found = await searcher.search(
        all.map(({ source }) => source),
        { ...all[0].search, signal },
      );
      for (const [i, { resolve }] of all.entries()) resolve(found[i]);
    } catch (error) {
      for (const { reject } of all) reject(error);
    }
  }

  return {
    ...{ name, languages, subwords, maxPositions: config.maxPositions },
    search: (source, search) =>
      new Promise((resolve, reject) => {
        if (waiting.push({ source, search, resolve, reject }) === 1) setTimeout(run);
      }),
    attention: async (source, target) =>
      attentionMaps(model, { source: Int32Array.from(source), target: Int32Array.from(target) }),
  };
}
