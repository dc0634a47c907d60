/** Continuous batching: admit, step, retire. A finished sentence's rows go to a waiting one at the next step. */
import { OutOfMemory } from "../backends/backend.ts";
import { briefTurn, nextTurn } from "../base/pacing.ts";
import type { Hypothesis } from "../search/beam.ts";
import { type Running, rowsOf, type SentenceSearch } from "./searcher.ts";
import { type Searches, type Sentence, SentenceQueue } from "./sentence-queue.ts";

/** Source tokens that are encoded before one step, for each row that it may have. More would hold up those under way. */
const TOKENS_A_ROW = 2;

const TURNS_TO_A_SHARED_ONE = 4;

interface Admitted {
  readonly sentence: Sentence;
  readonly running: Running;
}

const rowsIn = (sentences: readonly Sentence[]): number => sentences.reduce((sum, each) => sum + rowsOf(each), 0);

/**
 * Short calls and long ones each have a batch's worth of rows, which the calls of a kind take in turn. While a short
 * call runs, the long ones step only as many rows as the short ones do, and their other sentences sit out. So a short
 * call takes at most twice its own time, and a long one is never stopped. Afterwards they double at each step, since
 * someone who types soon asks again, and would wait for a whole batch's step.
 */
export class Scheduler {
  /** In the order of their turns. */
  private readonly waiting = new Set<SentenceQueue>();
  /** In the order of their admission. */
  private admitted: Admitted[] = [];
  /** The rows of each model whose memory ran out. They hold until there is nothing to do. */
  private readonly fewerRows = new Map<Searches, number>();
  private longTurns = 0;
  /** The most that long calls may step. */
  private longRows = Infinity;
  private running?: Promise<void>;

  take(queue: SentenceQueue): void {
    queue.onWaiting = () => {
      this.waiting.add(queue);
      this.running ??= this.run();
    };
    if (queue.next) queue.onWaiting();
  }

  async idle(): Promise<void> {
    await this.running;
  }

  private async run(): Promise<void> {
    await nextTurn();
    while (this.waiting.size + this.admitted.length > 0) {
      for (const queue of this.waiting) if (!queue.next) this.waiting.delete(queue);
      const queues = [...this.admitted.map(({ sentence }) => sentence.queue), ...this.waiting];
      for (const model of new Set(queues.map((queue) => queue.model))) {
        const answered = this.advance(model);
        await (answered.size > 0 ? nextTurn() : briefTurn());
        for (const queue of answered) queue.onResults?.();
      }
    }
    this.fewerRows.clear();
    this.longRows = Infinity;
    this.running = undefined;
  }

  /** One step of one model. Gives the calls that got a result. */
  private advance(model: Searches): Set<SentenceQueue> {
    const fresh: Sentence[] = [];
    try {
      this.retire(({ sentence }) => sentence.queue.signal?.aborted === true);
      const rows = this.rowsFor(model);
      const short = this.fill(model, true, rows, fresh);
      const hurried = rowsIn(
        this.admitted.map(({ sentence }) => sentence).filter(({ queue }) => this.isHurried(queue)),
      );
      this.longRows = hurried || 2 * this.longRows;
      const long = this.fill(model, false, Math.min(this.longRows, rows), fresh);
      if (short.length + long.length > 0) model.step([...short, ...long].map(({ running }) => running));
      return this.retire(({ running }) => running.beam.alive.length === 0);
    } catch (error) {
      this.recover(model, fresh, error);
      return new Set();
    }
  }

  private rowsFor(model: Searches): number {
    return this.fewerRows.get(model) ?? model.rows;
  }

  /** Where memory holds only one sentence, short calls have no rows of their own. */
  private isHurried(queue: SentenceQueue): boolean {
    return queue.isShort && this.rowsFor(queue.model) >= 1;
  }

  /** The sentences of one kind of call that take the next step: those under way first, and at least one. */
  private fill(model: Searches, isShort: boolean, rows: number, fresh: Sentence[]): Admitted[] {
    const isOfKind = (queue: SentenceQueue): boolean => queue.model === model && this.isHurried(queue) === isShort;
    const members: Admitted[] = [];
    let room = rows;
    const fits = (sentence: Sentence): boolean => room === rows || rowsOf(sentence) <= room;
    for (const each of this.admitted) {
      if (!isOfKind(each.sentence.queue)) continue;
      if (!fits(each.sentence)) return members;
      members.push(each);
      room -= rowsOf(each.sentence);
    }

    let tokens = 0;
    for (let queue = this.nextOf(isOfKind); queue?.next; queue = this.nextOf(isOfKind)) {
      const sentence = queue.next;
      // Nobody passes a sentence that has to wait for room, or a stream of smaller ones would starve it.
      if (!fits(sentence) || tokens >= TOKENS_A_ROW * rows) break;
      queue.shift();
      this.waiting.delete(queue);
      if (queue.next) this.waiting.add(queue);
      if (!isShort) this.longTurns++;
      fresh.push(sentence);
      room -= rowsOf(sentence);
      tokens += sentence.source.length;
    }
    if (fresh.length === 0) return members;
    const started = model.admit(fresh).map((running, i) => ({ running, sentence: fresh[i] }));
    fresh.length = 0;
    this.admitted.push(...started);
    return [...members, ...started];
  }

  /** Whose turn it is. Among long calls the oldest has most turns, so that they end one by one and not all at once. */
  private nextOf(isOfKind: (queue: SentenceQueue) => boolean): SentenceQueue | undefined {
    let oldest: SentenceQueue | undefined;
    for (const queue of this.waiting) {
      if (!isOfKind(queue)) continue;
      if (queue.isShort || this.longTurns % TURNS_TO_A_SHARED_ONE === 0) return queue;
      if (!oldest || queue.number < oldest.number) oldest = queue;
    }
    return oldest;
  }

  private retire(hasEnded: (each: Admitted) => boolean): Set<SentenceQueue> {
    const answered = new Set<SentenceQueue>();
    this.admitted = this.admitted.filter((each) => {
      if (!hasEnded(each)) return true;
      const { sentence, running } = each;
      const { model, signal } = sentence.queue;
      model.retire(running);
      if (signal?.aborted) sentence.reject(signal.reason);
      else sentence.resolve(running.beam.results);
      answered.add(sentence.queue);
      return false;
    });
    return answered;
  }

  /** A failure ends all the model's searches. If memory ran out, they start again in batches of half the size. */
  private recover(model: Searches, fresh: readonly Sentence[], error: unknown): void {
    const isLost = ({ sentence }: Admitted): boolean => sentence.queue.model === model;
    const lost = [...this.admitted.filter(isLost).map(({ sentence }) => sentence), ...fresh];
    this.admitted = this.admitted.filter((each) => !isLost(each));
    try {
      model.dispose();
    } catch {
      // After a fault a GPU refuses every call, even one that frees. The callers must hear of the fault itself.
    }
    if (error instanceof OutOfMemory && lost.length > 1) {
      this.fewerRows.set(model, Math.min(this.rowsFor(model), rowsIn(lost)) / 2);
      for (const sentence of lost) sentence.queue.add(sentence);
    } else {
      // The size of the batch was not the cause.
      this.fewerRows.delete(model);
      for (const { reject } of lost) reject(error);
    }
  }
}

/** Each source's hypotheses, best first, where nothing else uses the model. Its working memory is then returned. */
export async function searchAll(
  model: Searches,
  sources: readonly (readonly number[] | Int32Array)[],
  search: SentenceSearch,
  signal?: AbortSignal,
): Promise<Hypothesis[][]> {
  const [scheduler, queue] = [new Scheduler(), new SentenceQueue(model, signal)];
  const found = sources.map((source) => queue.search(source, search));
  scheduler.take(queue);
  try {
    return await Promise.all(found);
  } finally {
    await scheduler.idle();
    queue.close();
    model.dispose();
  }
}
