/** The calling thread's side. */
import { checkOptions, kindOf } from "../base/arguments.ts";
import { DragomanError, messageOf } from "../base/errors.ts";
import type { Passage } from "../formats/format.ts";
import type { Languages } from "../languages/language.ts";
import { ModelLanguages } from "../languages/model-languages.ts";
import type { TextOptions } from "../text/options.ts";
import { writeRich } from "../text/rich.ts";
import type { RichTranslation } from "../text/translation.ts";
import { unlessAborted } from "./aborts.ts";
import { type Connection, connect } from "./connection.ts";
import { LONGEST_PIECE, translateInPieces } from "./large-text.ts";
import type { Loaded, LoadRequest, PairScore, ScoreRequest, Watchers } from "./messages.ts";
import { termListsOf } from "./term-lists.ts";
import type { StartThread } from "./thread.ts";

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
    checkOptions(given, "Loading options");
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

  translate(
    model: number,
    texts: readonly (string | Passage)[],
    options: TranslateOptions,
  ): Promise<RichTranslation[]> {
    return this.tracked(() => {
      checkOptions(options, "Translation options");
      return this.translateInParts(model, texts, options);
    });
  }

  score(request: ScoreRequest, signal?: AbortSignal): Promise<PairScore[]> {
    return this.tracked(async () => {
      if (!this.connection.alive) await unlessAborted(this.replaceWorker(), signal);
      return this.connection.ask(request, { signal });
    });
  }

  dispose(): Promise<void> {
    this.disposing ??= Promise.allSettled(this.calls).then(() => this.connection.close());
    return this.disposing;
  }

  /** A call that `dispose` waits for. */
  private async tracked<Result>(start: () => Promise<Result>): Promise<Result> {
    if (this.disposing) throw new DragomanError("This translator has been disposed of. Load the model again.");
    const call = start();
    this.calls.add(call);
    return call.finally(() => this.calls.delete(call));
  }

  private async translateInParts(
    model: number,
    texts: readonly (string | Passage)[],
    { signal, onProgress, glossary, doNotTranslate, ...given }: TranslateOptions,
  ): Promise<RichTranslation[]> {
    const options = plainData(given, "Translation options");
    const lists = termListsOf({ glossary, doNotTranslate });
    const translations: RichTranslation[] = [];
    const ask = async (part: readonly (string | Passage)[]): Promise<RichTranslation[]> => {
      if (!this.connection.alive) await unlessAborted(this.replaceWorker(), signal);
      const first = translations.length;
      return this.connection.ask(
        { kind: "translate", model, texts: part, first, options, terms: this.connection.share(lists) },
        { signal, onProgress: ({ done }) => onProgress?.({ done: first + done, total: texts.length }) },
      );
    };
    const askInPieces = (whole: string): Promise<RichTranslation> => {
      // A tag that starts the text holds for all of it.
      const { text } = new ModelLanguages(this.loaded.models[model]).splitTag(whole);
      const tag = whole.slice(0, whole.length - text.length).replace(/\S$/, "$& ");
      return translateInPieces(text, options.alternatives ?? 0, async (piece) => (await ask([tag + piece]))[0]);
    };
    // An empty list goes too, so that its options are checked.
    do {
      const next = texts[translations.length];
      const part = goesInPieces(next, options)
        ? [await askInPieces(next)]
        : await ask(partFrom(translations.length, texts, options));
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

/** The worker checks the options, but one that cannot be copied would not reach it. */
function plainData<Options extends object>(options: Options, where: string): Options {
  for (const [key, value] of Object.entries(options)) {
    if (typeof value === "function") {
      const meant = /notice/i.test(key) && key !== "onNotice" ? "onNotice" : "onProgress";
      throw new DragomanError(`${where}: "${key}" cannot be a function. Did you mean "${meant}"?`);
    }
    try {
      if (typeof value === "object" || typeof value === "symbol") structuredClone(value);
    } catch {
      throw new DragomanError(`${where}: "${key}" must be plain data, such as a string, but is ${kindOf(value)}.`);
    }
  }
  return options;
}

/** HTML has a limit of its own, and so has a text that is not split. */
const goesInPieces = (text: string | Passage | undefined, { format, split }: TextOptions): text is string =>
  typeof text === "string" && text.length > LONGEST_PIECE && format !== "html" && split !== false;

const lengthOf = (text: string | Passage): number => (typeof text === "string" ? text : writeRich(text.text)).length;

function partFrom(first: number, texts: readonly (string | Passage)[], options: TextOptions): (string | Passage)[] {
  const last = Math.min(texts.length, first + PART.texts);
  let [end, characters] = [first, 0];
  while (end < last && characters < PART.characters && !goesInPieces(texts[end], options)) {
    characters += lengthOf(texts[end++]);
  }
  return texts.slice(first, end);
}
