/** Gathers the sentences of all calls into batches. */
import { nextTurn } from "../base/pacing.ts";
import type { Hypothesis } from "../search/beam.ts";
import type { SentenceSearch } from "./searcher.ts";

/** A model, as far as scheduling goes. */
interface Searches {
  search(sources: (readonly number[])[], settings: SentenceSearch & { signal: AbortSignal }): Promise<Hypothesis[][]>;
  /** How many sources fill a batch, given the longest. */
  batchSize(longest: readonly number[], search: SentenceSearch): number;
}

interface Sentence {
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
export class SentenceQueue {
  /** Set by the scheduler that admits the queue. */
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

interface Batch {
  readonly model: Searches;
  readonly search: SentenceSearch;
  readonly sentences: readonly Sentence[];
  readonly queues: ReadonlySet<SentenceQueue>;
}

/**
 * Runs one batch at a time. The call that has waited longest chooses the model and the search, and the batch is dealt
 * out, a sentence at a time, among all the calls that agree with it. So a small call never waits for a huge one to end,
 * and a call that is alone gets full batches of like length.
 */
export class Scheduler {
  /** In the order of their turns. */
  private readonly waiting = new Set<SentenceQueue>();
  private running?: Promise<void>;

  admit(queue: SentenceQueue): void {
    queue.onWaiting = () => {
      this.waiting.add(queue);
      this.running ??= this.run();
    };
    queue.onWaiting();
  }

  async idle(): Promise<void> {
    await this.running;
  }

  private async run(): Promise<void> {
    await nextTurn();
    for (let batch = this.deal(); batch; batch = this.deal()) {
      await searchBatch(batch);
      await nextTurn();
      for (const queue of batch.queues) {
        // To the back of the line, behind those that came meanwhile.
        if (this.waiting.delete(queue)) this.waiting.add(queue);
        queue.afterBatch();
      }
    }
    this.running = undefined;
  }

  private deal(): Batch | undefined {
    for (const queue of this.waiting) if (!queue.next) this.waiting.delete(queue);
    const [leader] = this.waiting;
    if (!leader?.next) return undefined;
    const { model } = leader;
    const { key, search } = leader.next;

    const sentences: Sentence[] = [];
    const queues = new Set<SentenceQueue>();
    let room = Infinity;
    const fits = (source: readonly number[]): boolean =>
      sentences.length < room && sentences.length < model.batchSize(source, search);
    // A call that gives a sentence is asked again after the others.
    const askers = [...this.waiting].filter((queue) => queue.model === model);
    for (const queue of askers) {
      const sentence = queue.take(key, fits);
      if (!sentence) continue;
      sentences.push(sentence);
      room = Math.min(room, model.batchSize(sentence.source, search));
      queues.add(queue);
      askers.push(queue);
    }
    return { model, search, sentences, queues };
  }
}

/** The search stops early only when nobody wants any of it. */
async function searchBatch({ model, search, sentences, queues }: Batch): Promise<void> {
  const abandoned = new AbortController();
  const signals = Array.from(queues, ({ signal }) => signal);
  const onAbort = (): void => {
    if (signals.every(({ aborted }) => aborted)) abandoned.abort();
  };
  for (const signal of signals) signal.addEventListener("abort", onAbort);
  try {
    const sources = sentences.map(({ source }) => source);
    const found = await model.search(sources, { ...search, signal: abandoned.signal });
    for (const [i, { resolve }] of sentences.entries()) resolve(found[i]);
  } catch (error) {
    for (const { reject } of sentences) reject(error);
  } finally {
    for (const signal of signals) signal.removeEventListener("abort", onAbort);
  }
}
