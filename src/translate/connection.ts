import { DragomanError } from "../errors.ts";
import { type Answers, type FromWorker, type Request, type ToWorker, unpackError, type Watchers } from "./protocol.ts";

/** A worker, as a platform provides it. */
export interface Thread {
  post(message: ToWorker): void;
  /** Whether the worker keeps the program from ending. */
  hold(held: boolean): void;
  stop(): Promise<void>;
}

export type StartThread = (onMessage: (message: FromWorker) => void, onEnd: (cause: unknown) => void) => Thread;

export class WorkerStopped extends DragomanError {
  constructor(cause: unknown) {
    super("The worker that runs the model stopped. Try again: the next call starts a new one.", { cause });
  }
}

interface Pending extends Watchers {
  resolve(answer: Answers[keyof Answers]): void;
  reject(error: unknown): void;
}

const reactions = new WeakMap<AbortSignal, Set<() => void>>();

/** A signal gets one listener however many calls share it, because Node warns of a leak at the eleventh. */
function whenAborted(signal: AbortSignal, react: () => void): () => void {
  const all = reactions.get(signal) ?? new Set();
  if (!reactions.has(signal)) {
    reactions.set(signal, all);
    signal.addEventListener("abort", () => {
      for (const each of all) each();
    });
  }
  all.add(react);
  return () => all.delete(react);
}

/** Requests to one worker, as promises. */
export class Connection {
  private readonly thread: Thread;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  /** A device goes on telling whoever opened it, of a slow path for example. */
  private loader: Watchers = {};
  private stopped?: WorkerStopped;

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
        this.thread.post({ ...request, id });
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
    this.thread.post({ id, kind: "cancel" });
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
