import { OutOfMemory } from "../backends/backend.ts";
import { giveWay } from "../base/pacing.ts";
import { CachedDecoder } from "../model/decoder.ts";
import type { Transformer } from "../model/transformer.ts";
import { beamSearch, type Hypothesis, type SearchOptions } from "../search/beam.ts";
import type { Subwords } from "../subwords/subwords.ts";

/** The paper allows an output of the input's length and this many more tokens. */
const EXTRA_TOKENS = 50;

/** The device's number of hypotheses holds up to this length. Longer ones come in smaller batches, to bound the caches. */
const USUAL_LIMIT = 80;

/** With `lowMemory`. Most of the memory beyond the weights is a batch's caches, and most of the speed comes with its first rows. */
const SMALL_BATCH = 5 / 32;

/** Sentences may share a batch if they agree in all of this. */
export interface SentenceSearch extends Omit<SearchOptions, "endToken"> {
  /** The most output tokens. */
  readonly maxLength?: number;
  /** How many of each source's ids only tell the model its languages. */
  readonly addedTokens?: number;
  readonly lowMemory?: boolean;
}

export interface SearchSettings extends SentenceSearch {
  readonly signal?: AbortSignal;
}

/** Beam search over any number of sentences, in batches of like length. One search at a time. */
export class Searcher {
  private readonly decoder: CachedDecoder;
  /** Hypotheses in a batch. It is halved whenever the device runs out of memory. */
  private rows: number;

  constructor(
    private readonly model: Transformer,
    private readonly subwords: Pick<Subwords, "endToken" | "bannedTokens">,
  ) {
    this.decoder = new CachedDecoder(model, subwords.bannedTokens);
    this.rows = model.backend.sizes.searchRows;
  }

  /** Each source has its end token. Returns each one's hypotheses, best first. */
  async search(sources: readonly ArrayLike<number>[], settings: SearchSettings): Promise<Hypothesis[][]> {
    const longestFirst = sources.map((_, i) => i).sort((a, b) => sources[b].length - sources[a].length);
    const results: Hypothesis[][] = new Array(sources.length);
    for (let first = 0; first < sources.length; ) {
      const members = longestFirst.slice(first, first + this.batchSize(sources[longestFirst[first]], settings));
      try {
        const found = await this.searchBatch(
          members.map((i) => sources[i]),
          settings,
        );
        for (const [i, hypotheses] of found.entries()) results[members[i]] = hypotheses;
        first += members.length;
      } catch (error) {
        if (!(error instanceof OutOfMemory) || members.length === 1) throw error;
        this.decoder.dispose();
        this.rows /= 2;
      }
    }
    return results;
  }

  private limitOf(source: ArrayLike<number>, { maxLength, addedTokens = 0, forced = [] }: SearchSettings): number {
    const length = source.length - addedTokens;
    // A vocabulary of many languages serves some far worse: T5 spends half as many tokens again on French.
    const extra = addedTokens > 0 ? Math.max(EXTRA_TOKENS, length + 20) : EXTRA_TOKENS;
    const limit = maxLength ?? forced.length + length + extra;
    return Math.min(Math.max(limit, forced.length + 1), this.model.config.maxPositions);
  }

  /** How many sources fill a batch, given the longest. */
  batchSize(longest: ArrayLike<number>, settings: SearchSettings): number {
    // Encoding a token takes about as much memory as four rows of the caches.
    const rowsEach = Math.max(
      settings.beam * Math.max(USUAL_LIMIT, this.limitOf(longest, settings)),
      4 * longest.length,
    );
    const rows = settings.lowMemory ? SMALL_BATCH * this.rows : this.rows;
    return Math.max(1, Math.floor((rows * USUAL_LIMIT) / rowsEach));
  }

  private async searchBatch(batch: readonly ArrayLike<number>[], settings: SearchSettings): Promise<Hypothesis[][]> {
    const limits = batch.map((source) => this.limitOf(source, settings));
    const capacity = settings.beam * limits.reduce((sum, limit) => sum + limit);
    await giveWay(settings.signal);
    const steps = beamSearch(this.decoder.start(batch, capacity), limits, {
      ...settings,
      endToken: this.subwords.endToken,
    });
    let state = steps.next();
    for (; !state.done; state = steps.next()) await giveWay(settings.signal);
    return state.value;
  }

  /** Returns the working memory. The searcher can be used again. */
  dispose(): void {
    this.decoder.dispose();
  }
}
