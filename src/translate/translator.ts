import * as z from "zod";
import { type DeviceOptions, openBackend } from "../backends/devices.ts";
import type { Languages } from "../corpus/languages.ts";
import { DragomanError } from "../errors.ts";
import { loadTransformer } from "../model/load.ts";
import type { Transformer } from "../model/transformer.ts";
import { openModel } from "../store/open.ts";
import type { StoredModel } from "../store/stored-model.ts";
import { validated } from "../validate.ts";
import { type TextOptions, textOptionsSchema } from "./options.ts";
import { gatheringModel } from "./scheduler.ts";
import { Searcher } from "./searcher.ts";
import { TextFault, translateText } from "./text.ts";
import type { Translation } from "./translation.ts";

export interface TranslateOptions extends TextOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { readonly done: number; readonly total: number }) => void;
}

const optionsSchema = textOptionsSchema.extend({ signal: z.unknown().optional(), onProgress: z.unknown().optional() });

/** A text that `split: false` cannot give to the model. */
export class TextTooLong extends DragomanError {
  constructor(
    readonly index: number,
    readonly fault: string,
  ) {
    super(`The text at index ${index} ${fault}`);
  }
}

export class Translator {
  /** Calls take turns, because they share the device's working memory. */
  private queue: Promise<unknown> = Promise.resolve();
  private disposed = false;

  private constructor(
    private readonly stored: StoredModel,
    private readonly model: Transformer,
    private readonly searcher: Searcher,
  ) {}

  /** Opens a folder that `train` wrote. */
  static async load(model?: string, options: DeviceOptions = {}): Promise<Translator> {
    const stored = await openModel(model, options);
    const backend = await openBackend(options);
    try {
      const transformer = await loadTransformer(stored, backend);
      return new Translator(stored, transformer, new Searcher(transformer, stored.subwords.target));
    } catch (error) {
      backend.dispose();
      throw error;
    }
  }

  /** Absent if the model was trained without naming them. */
  get languages(): Languages | undefined {
    return this.stored.languages;
  }

  /** For people: "cpu (AVX2, 2 threads)". */
  get device(): string {
    return this.model.backend.description;
  }

  /** Line breaks, indentation and empty lines are kept. A list is translated in batches, which is much faster. */
  translate(text: string, options?: TranslateOptions): Promise<Translation>;
  translate(texts: readonly string[], options?: TranslateOptions): Promise<Translation[]>;
  async translate(
    input: string | readonly string[],
    options: TranslateOptions = {},
  ): Promise<Translation | Translation[]> {
    const texts = typeof input === "string" ? [input] : input;
    if (!Array.isArray(texts) || !Array.from(texts).every((text) => typeof text === "string")) {
      throw new DragomanError("translate() takes a string or a list of strings.");
    }
    if (this.disposed) throw new DragomanError("This translator has been disposed of. Load the model again.");
    const turn = this.queue.then(() => this.translateNow(texts, options));
    this.queue = turn.catch(() => {});
    return typeof input === "string" ? (await turn)[0] : turn;
  }

  /** Frees the model's memory and threads, once the calls already made have ended. */
  async dispose(): Promise<void> {
    this.disposed = true;
    await this.queue;
    this.model.backend.dispose();
  }

  private async translateNow(texts: readonly string[], options: TranslateOptions): Promise<Translation[]> {
    validated(optionsSchema, options, "Translation options");
    const { signal, onProgress, ...given } = options;
    const { beam, alpha, lengthPenalty } = this.stored.search;
    const chosen = {
      ...given,
      beam: given.beam ?? beam,
      alpha: given.alpha ?? alpha,
      lengthPenalty: given.lengthPenalty ?? lengthPenalty,
    };
    const model = gatheringModel(this.stored, this.model, this.searcher, signal);
    let done = 0;
    const outcomes = await Promise.allSettled(
      texts.map(async (text, index) => {
        const translation = await translateText(text, chosen, model).catch((error: unknown) => {
          throw error instanceof TextFault ? new TextTooLong(index, error.message) : error;
        });
        onProgress?.({ done: ++done, total: texts.length });
        return translation;
      }),
    );
    return outcomes.map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    });
  }
}
