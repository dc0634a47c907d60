import { CachedDecoder } from "../model/decoder.ts";
import type { Transformer } from "../model/transformer.ts";
import { giveWay } from "../pacing.ts";
import { beamSearch, type Hypothesis, type SearchOptions } from "../search/beam.ts";
import type { Subwords } from "../subwords/subwords.ts";

/** The paper allows an output of the input's length and this many more tokens. */
const EXTRA_TOKENS = 50;

/** The device's number of hypotheses holds up to this length. Longer ones come in smaller batches, to bound the caches. */
const USUAL_LIMIT = 80;

export interface SearchSettings extends Omit<SearchOptions, "endToken"> {
  /** The most output tokens. */
  readonly maxLength?: number;
  readonly signal?: AbortSignal;
  /** Called with the number of sources in each batch that is done. */
  readonly onBatch?: (count: number) => void;
}

/** Beam search over any number of sentences, in batches of like length. One search at a time. */
export class Searcher {
  private readonly decoder: CachedDecoder;

  constructor(
    private readonly model: Transformer,
    private readonly subwords: Subwords,
  ) {
    this.decoder = new CachedDecoder(model, subwords.bannedTokens);
  }

  /** Each source has its end token. Returns each one's hypotheses, best first. */
  async search(sources: readonly ArrayLike<number>[], settings: SearchSettings): Promise<Hypothesis[][]> {
    const { beam, maxLength, signal, onBatch } = settings;
    const { searchRows } = this.model.backend.sizes;
    const options = { ...settings, endToken: this.subwords.endToken };
    const limitOf = (source: ArrayLike<number>): number =>
      Math.min(maxLength ?? source.length + EXTRA_TOKENS, this.model.config.maxPositions);
    const longestFirst = sources.map((_, i) => i).sort((a, b) => sources[b].length - sources[a].length);
    const results: Hypothesis[][] = new Array(sources.length);

    for (let first = 0; first < sources.length; ) {
      const longest = sources[longestFirst[first]];
      const rowsEach = beam * limitOf(longest);
      const fitting = (searchRows * USUAL_LIMIT) / Math.max(beam * USUAL_LIMIT, rowsEach, 4 * longest.length);
      const members = longestFirst.slice(first, first + Math.max(1, Math.floor(fitting)));
      const batch = members.map((i) => sources[i]);
      await giveWay(signal);
      const steps = beamSearch(this.decoder.start(batch, rowsEach * batch.length), batch.map(limitOf), options);
      let state = steps.next();
      for (; !state.done; state = steps.next()) await giveWay(signal);
      for (const [i, hypotheses] of state.value.entries()) results[members[i]] = hypotheses;
      first += batch.length;
      onBatch?.(batch.length);
    }
    return results;
  }

  /** Returns the working memory. The searcher can be used again. */
  dispose(): void {
    this.decoder.dispose();
  }
}
