import type { Backend } from "../backends/backend.ts";
import { DragomanError } from "../base/errors.ts";
import { Searcher } from "../decode/searcher.ts";
import { ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { loadTransformer } from "../model/load.ts";
import type { Transformer } from "../model/transformer.ts";
import type { Sampling } from "../search/sampler.ts";
import type { StoredModel } from "../store/stored-model.ts";

export const notFinite = (name: string): DragomanError =>
  new DragomanError(`${name} computes numbers that are not finite. Train it again.`);

/** A model on a device, or an ensemble, whose first member gives the subwords, the languages and the search. */
export class LoadedModel {
  readonly languages: ModelLanguages;
  readonly maxPositions: number;
  /** Calls that have the same searcher share batches. */
  private readonly searchers = new Map<"search" | "topTokens" | "allTokens", Searcher>();

  private constructor(
    readonly stored: StoredModel,
    readonly members: readonly Transformer[],
  ) {
    this.languages = new ModelLanguages(statedLanguages(stored));
    this.maxPositions = Math.min(...members.map(({ config }) => config.maxPositions));
    if (members.length === 1) {
      this.searchers.set("search", new Searcher(members[0], stored.subwords.target, stored.shortlist));
    }
  }

  static async load(members: readonly StoredModel[], backend: Backend, signal?: AbortSignal): Promise<LoadedModel> {
    const transformers: Transformer[] = [];
    for (const member of members) {
      signal?.throwIfAborted();
      transformers.push(await loadTransformer(member, backend));
    }
    return new LoadedModel(members[0], transformers);
  }

  async searcherFor(sampling: Sampling | undefined): Promise<Searcher> {
    const kind = !sampling ? "search" : sampling.topK > 0 ? "topTokens" : "allTokens";
    const known = this.searchers.get(kind);
    if (known) return known;
    const { GeneralSearcher } = await import("../decode/general-searcher.ts");
    const { subwords, shortlist } = this.stored;
    const searcher =
      this.searchers.get(kind) ??
      new GeneralSearcher(this.members, subwords.target, shortlist, { allTokens: kind === "allTokens" });
    this.searchers.set(kind, searcher);
    return searcher;
  }
}
