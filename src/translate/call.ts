import type { Hypothesis } from "../search/beam.ts";
import type { SentenceSearch } from "./sentence-model.ts";

/** A model, as far as scheduling goes. */
export interface Searches {
  search(sources: (readonly number[])[], settings: SentenceSearch & { signal: AbortSignal }): Promise<Hypothesis[][]>;
  /** How many sources fill a batch, given the longest. */
  batchSize(longest: readonly number[], search: SentenceSearch): number;
}

export interface Sentence {
  readonly source: readonly number[];
  resolve(hypotheses: Hypothesis[]): void;
  reject(error: unknown): void;
}

/** Sentences that wait for the same search. */
interface Lane {
  readonly search: SentenceSearch;
  readonly sentences: Sentence[];
  sorted: boolean;
}

const keyOf = (search: SentenceSearch): string => JSON.stringify(search, Object.keys(search).sort());

/** The sentences that one call has waiting. An abort drops them. */
export class Call {
  /** Set by the scheduler that admits the call. */
  onWaiting?: () => void;
  private readonly lanes = new Map<string, Lane>();

  constructor(
    readonly model: Searches,
    readonly signal: AbortSignal,
    /** Called when the results of a batch have been taken in. */
    readonly afterBatch: () => void,
  ) {
    signal.addEventListener("abort", () => {
      for (const { sentences } of this.lanes.values()) for (const { reject } of sentences) reject(signal.reason);
      this.lanes.clear();
    });
  }

  search(source: readonly number[], search: SentenceSearch): Promise<Hypothesis[]> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      const key = keyOf(search);
      const lane = this.lanes.get(key) ?? { search, sentences: [], sorted: false };
      this.lanes.set(key, lane);
      lane.sentences.push({ source, resolve, reject });
      lane.sorted = false;
      this.onWaiting?.();
    });
  }

  /** The search that was asked for first. It is finished before the next, so that second tries gather into batches. */
  get next(): { readonly key: string; readonly search: SentenceSearch } | undefined {
    for (const [key, { search }] of this.lanes) return { key, search };
    return undefined;
  }

  /** The longest sentence that waits for this search, if there is one and it `fits`. */
  take(key: string, fits: (source: readonly number[]) => boolean): Sentence | undefined {
    const lane = this.lanes.get(key);
    if (!lane) return undefined;
    const { sentences } = lane;
    if (!lane.sorted) sentences.sort((a, b) => a.source.length - b.source.length);
    lane.sorted = true;
    if (!fits(sentences[sentences.length - 1].source)) return undefined;
    if (sentences.length === 1) this.lanes.delete(key);
    return sentences.pop();
  }
}
