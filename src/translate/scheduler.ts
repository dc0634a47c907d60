import { nextTurn } from "../pacing.ts";
import type { Call, Searches, Sentence } from "./call.ts";
import type { SentenceSearch } from "./sentence-model.ts";

interface Batch {
  readonly model: Searches;
  readonly search: SentenceSearch;
  readonly sentences: readonly Sentence[];
  readonly calls: ReadonlySet<Call>;
}

/**
 * Runs one batch at a time. The call that has waited longest chooses the model and the search, and the batch is dealt
 * out, a sentence at a time, among all the calls that agree with it. So a small call never waits for a huge one to end,
 * and a call that is alone gets full batches of like length.
 */
export class Scheduler {
  /** In the order of their turns. */
  private readonly waiting = new Set<Call>();
  private running?: Promise<void>;

  admit(call: Call): void {
    call.onWaiting = () => {
      this.waiting.add(call);
      this.running ??= this.run();
    };
    call.onWaiting();
  }

  async idle(): Promise<void> {
    await this.running;
  }

  private async run(): Promise<void> {
    await nextTurn();
    for (let batch = this.deal(); batch; batch = this.deal()) {
      await searchBatch(batch);
      await nextTurn();
      for (const call of batch.calls) {
        // To the back of the line, behind those that came meanwhile.
        if (this.waiting.delete(call)) this.waiting.add(call);
        call.afterBatch();
      }
    }
    this.running = undefined;
  }

  private deal(): Batch | undefined {
    for (const call of this.waiting) if (!call.next) this.waiting.delete(call);
    const [leader] = this.waiting;
    if (!leader?.next) return undefined;
    const { model } = leader;
    const { key, search } = leader.next;

    const sentences: Sentence[] = [];
    const calls = new Set<Call>();
    let room = Infinity;
    const fits = (source: readonly number[]): boolean =>
      sentences.length < room && sentences.length < model.batchSize(source, search);
    // A call that gives a sentence is asked again after the others.
    const askers = [...this.waiting].filter((call) => call.model === model);
    for (const call of askers) {
      const sentence = call.take(key, fits);
      if (!sentence) continue;
      sentences.push(sentence);
      room = Math.min(room, model.batchSize(sentence.source, search));
      calls.add(call);
      askers.push(call);
    }
    return { model, search, sentences, calls };
  }
}

/** The search stops early only when nobody wants any of it. */
async function searchBatch({ model, search, sentences, calls }: Batch): Promise<void> {
  const abandoned = new AbortController();
  const signals = Array.from(calls, ({ signal }) => signal);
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
