import type { Hypothesis } from "../search/beam.ts";
import type { Searcher, SentenceSearch, Wanted } from "./searcher.ts";

/** A model, as far as scheduling goes. */
export type Searches = Pick<Searcher, "rows" | "admit" | "step" | "retire" | "dispose">;

export interface Sentence extends Wanted {
  readonly queue: SentenceQueue;
  resolve(hypotheses: Hypothesis[]): void;
  reject(error: unknown): void;
}

/** A call of no more sentences than this has someone waiting for it. */
const MOST_WHEN_SHORT = 8;

/** The sentences that one call has waiting. An abort drops them. */
export class SentenceQueue {
  private static made = 0;
  /** Older calls have lower ones. */
  readonly number = SentenceQueue.made++;
  /** Set by the scheduler that takes the queue. */
  onWaiting?: () => void;
  /** By length. The longest go first, so that none is left to run alone at the end. */
  private readonly waiting: Sentence[][] = [];
  /** A sentence that is asked for again before its search has ended is searched once. */
  private readonly unfinished = new Map<string, Promise<Hypothesis[]>>();
  private mostUnfinished = 0;

  constructor(
    readonly model: Searches,
    readonly signal?: AbortSignal,
    /** Called when the results of a step have been taken in. */
    readonly onResults?: () => void,
  ) {
    signal?.addEventListener("abort", this.drop);
  }

  get isShort(): boolean {
    return this.mostUnfinished <= MOST_WHEN_SHORT;
  }

  /** The hypotheses, best first. They may be shared with other askers. */
  search(source: readonly number[] | Int32Array, search: SentenceSearch): Promise<Hypothesis[]> {
    const key = `${source}${JSON.stringify(search)}`;
    const found =
      this.unfinished.get(key) ??
      new Promise<Hypothesis[]>((resolve, reject) => {
        this.signal?.throwIfAborted();
        this.add({ source, search, queue: this, resolve, reject });
      }).finally(() => this.unfinished.delete(key));
    this.unfinished.set(key, found);
    this.mostUnfinished = Math.max(this.mostUnfinished, this.unfinished.size);
    return found;
  }

  add(sentence: Sentence): void {
    const { length } = sentence.source;
    this.waiting[length] ??= [];
    this.waiting[length].push(sentence);
    this.onWaiting?.();
  }

  get next(): Sentence | undefined {
    return this.waiting.at(-1)?.at(-1);
  }

  /** Removes `next`. */
  shift(): void {
    const { waiting } = this;
    waiting.at(-1)?.pop();
    while (waiting.length > 0 && !waiting.at(-1)?.length) waiting.pop();
  }

  /** For a signal that outlives the call. */
  close(): void {
    this.signal?.removeEventListener("abort", this.drop);
  }

  private readonly drop = (): void => {
    for (const { reject } of this.waiting.splice(0).flat()) reject(this.signal?.reason);
  };
}
