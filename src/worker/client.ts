/** The calling thread's side. */
import { DragomanError, messageOf } from "../base/errors.ts";
import type { Passage } from "../formats/format.ts";
import type { Languages } from "../languages/language.ts";
import type { TextOptions } from "../text/options.ts";
import { writeRich } from "../text/rich.ts";
import type { RichTranslation } from "../text/translation.ts";
import { unlessAborted, whenAborted } from "./aborts.ts";
import {
  type Answers,
  type FromWorker,
  type Loaded,
  type LoadRequest,
  type Request,
  unpackError,
  type Watchers,
} from "./messages.ts";
import { type StartThread, type Thread, WorkerStopped } from "./thread.ts";

export interface TranslateOptions extends TextOptions, Pick<Watchers, "signal" | "onProgress"> {}

/** A list goes to the worker in parts, which bounds its memory. A part holds enough to sort into batches of like length. */
const PART = { texts: 8192, characters: 1_000_000 };

/** Models in a worker, as their callers see them. A worker that dies is replaced at the next call. */
export class WorkerClient {
  private readonly calls = new Set<Promise<unknown>>();
  private replacing?: Promise<void>;
  private disposing?: Promise<void>;

  private constructor(
    private connection: Connection,
    readonly loaded: Loaded,
    /** The languages that the models were loaded for. */
    readonly wanted: Partial<Languages>,
    private readonly reconnect: () => Promise<[Connection, Loaded]>,
  ) {}

  static async load(
    start: StartThread,
    models: LoadRequest["models"],
    given: Watchers & Partial<Languages>,
  ): Promise<WorkerClient> {
    const { signal, onNotice, onProgress, ...options } = given;
    const request = { kind: "load", models, options: plainData(options, "Loading options") } as const;
    signal?.throwIfAborted();
    return new WorkerClient(
      ...(await connect(start, request, { signal, onNotice, onProgress })),
      { source: options.source, target: options.target },
      () => {
        onNotice?.("The worker that runs the model stopped. Starting a new one.");
        return connect(start, request, { onNotice }).catch((error: unknown) => {
          onNotice?.(`The new worker did not start: ${messageOf(error)}`);
          throw error;
        });
      },
    );
  }

  async translate(
    model: number,
    texts: readonly (string | Passage)[],
    options: TranslateOptions,
  ): Promise<RichTranslation[]> {
    if (this.disposing) throw new DragomanError("This translator has been disposed of. Load the model again.");
    const call = this.translateInParts(model, texts, options);
    this.calls.add(call);
    return call.finally(() => this.calls.delete(call));
  }

  dispose(): Promise<void> {
    this.disposing ??= Promise.allSettled(this.calls).then(() => this.connection.close());
    return this.disposing;
  }

  private async translateInParts(
    model: number,
    texts: readonly (string | Passage)[],
    { signal, onProgress, ...given }: TranslateOptions,
  ): Promise<RichTranslation[]> {
    const options = plainData(given, "Translation options");
    const translations: RichTranslation[] = [];
    // An empty list goes too, so that its options are checked.
    do {
      if (!this.connection.alive) await unlessAborted(this.replaceWorker(), signal);
      const first = translations.length;
      const part = await this.connection.ask(
        { kind: "translate", model, texts: partFrom(first, texts), first, options },
        { signal, onProgress: ({ done }) => onProgress?.({ done: first + done, total: texts.length }) },
      );
      translations.push(...part);
      if (part.length > 0) onProgress?.({ done: translations.length, total: texts.length });
    } while (translations.length < texts.length);
    return translations;
  }

  private replaceWorker(): Promise<void> {
    this.replacing ??= this.reconnect()
      .then(([connection]) => {
        this.connection = connection;
      })
      .finally(() => {
        this.replacing = undefined;
      });
    return this.replacing;
  }
}

interface Pending extends Watchers {
  resolve(answer: Answers[keyof Answers]): void;
  reject(error: unknown): void;
}

/** Requests to one worker, as promises. */
class Connection {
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

async function connect(start: StartThread, request: LoadRequest, watchers: Watchers): Promise<[Connection, Loaded]> {
  const connection = new Connection(start);
  try {
    return [connection, await connection.ask(request, watchers)];
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** The worker checks the options, but a function would not reach it. */
function plainData<Options extends object>(options: Options, where: string): Options {
  const key = Object.entries(options).find(([, value]) => typeof value === "function")?.[0];
  if (!key) return options;
  const meant = /notice/i.test(key) && key !== "onNotice" ? "onNotice" : "onProgress";
  throw new DragomanError(`${where}: "${key}" cannot be a function. Did you mean "${meant}"?`);
}

const lengthOf = (text: string | Passage): number => (typeof text === "string" ? text : writeRich(text.text)).length;

function partFrom(first: number, texts: readonly (string | Passage)[]): (string | Passage)[] {
  const last = Math.min(texts.length, first + PART.texts);
  let end = first;
  for (let characters = 0; end < last && characters < PART.characters; end++) characters += lengthOf(texts[end]);
  return texts.slice(first, end);
}
