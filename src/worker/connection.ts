import { whenAborted } from "./aborts.ts";
import {
  type Answers,
  type FromWorker,
  type Loaded,
  type LoadRequest,
  type Request,
  unpackError,
  type Watchers,
} from "./messages.ts";
import type { TermList } from "./term-lists.ts";
import { type StartThread, type Thread, WorkerStopped } from "./thread.ts";

interface Pending extends Watchers {
  resolve(answer: Answers[keyof Answers]): void;
  reject(error: unknown): void;
}

/** Requests to one worker, as promises. */
export class Connection {
  private readonly thread: Thread;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  /** A device goes on telling whoever opened it, of a slow path for example. */
  private loader: Watchers = {};
  private stopped?: WorkerStopped;
  private readonly shared = new WeakSet<TermList>();
  private readonly unused = new FinalizationRegistry((id: number) =>
    this.thread.port.postMessage({ id, kind: "terms" }),
  );

  constructor(start: StartThread) {
    this.thread = start(
      (message) => this.receive(message),
      (cause) => {
        this.stopped = new WorkerStopped(cause);
        for (const { reject } of this.pending.values()) reject(this.stopped);
      },
    );
  }

  get alive(): boolean {
    return !this.stopped;
  }

  /** Gives the worker the lists that it lacks. It keeps each for as long as the caller does. */
  share(lists: readonly TermList[]): number[] {
    for (const list of lists.filter((each) => !this.shared.has(each))) {
      this.thread.port.postMessage({ id: list.id, kind: "terms", list });
      this.shared.add(list);
      this.unused.register(list, list.id);
    }
    return lists.map(({ id }) => id);
  }

  /** An abort rejects at once, without waiting for the worker to notice. */
  async ask<Asked extends Request>(request: Asked, watchers: Watchers = {}): Promise<Answers[Asked["kind"]]> {
    const { signal } = watchers;
    signal?.throwIfAborted();
    if (this.stopped) throw this.stopped;
    const id = ++this.lastId;
    if (request.kind === "load") this.loader = watchers;
    const unwatch = signal && whenAborted(signal, () => this.cancel(id, signal.reason));
    try {
      return (await new Promise<Answers[keyof Answers]>((resolve, reject) => {
        this.pending.set(id, { ...watchers, resolve, reject });
        this.thread.hold(true);
        this.thread.port.postMessage({ ...request, id });
      })) as Answers[Asked["kind"]];
    } finally {
      unwatch?.();
      this.pending.delete(id);
      this.thread.hold(this.pending.size > 0);
    }
  }

  /** Has the worker free the device, whose memory and threads would outlive it, and then ends it. */
  async close(): Promise<void> {
    try {
      await this.ask({ kind: "close" });
    } catch (error) {
      if (this.alive) throw error;
    } finally {
      await this.thread.stop();
    }
  }

  private cancel(id: number, reason: unknown): void {
    this.pending.get(id)?.reject(reason);
    this.pending.delete(id);
    this.thread.port.postMessage({ id, kind: "cancel" });
  }

  private receive(message: FromWorker): void {
    const pending = this.pending.get(message.id);
    try {
      if (message.kind === "answer") pending?.resolve(message.answer);
      else if (message.kind === "failure") pending?.reject(unpackError(message.error));
      else if (message.kind === "notice") (pending ?? this.loader).onNotice?.(message.message);
      else pending?.onProgress?.(message.progress);
    } catch (error) {
      this.cancel(message.id, error); // a callback's failure is its call's
    }
  }
}

export async function connect(
  start: StartThread,
  request: LoadRequest,
  watchers: Watchers,
): Promise<[Connection, Loaded]> {
  const connection = new Connection(start);
  try {
    return [connection, await connection.ask(request, watchers)];
  } catch (error) {
    await connection.close();
    throw error;
  }
}
