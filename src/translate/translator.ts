import * as z from "zod";
import type { Backend } from "../backends/backend.ts";
import { type DeviceOptions, openBackend } from "../backends/devices.ts";
import type { Languages } from "../corpus/languages.ts";
import { DragomanError } from "../errors.ts";
import { giveWay } from "../pacing.ts";
import type { Hypothesis } from "../search/beam.ts";
import { loadTransformer, type ModelFolder, openModelFolder } from "../store/model-folder.ts";
import { asModelInput, withoutControls } from "../text/controls.ts";
import { layoutOf, type TextLayout } from "../text/layout.ts";
import { trueOrFalse, validated, wholeNumber } from "../validate.ts";
import { Searcher } from "./searcher.ts";
import { assemble, type Candidate, type Translation } from "./translation.ts";

/** A longer line is translated in parts: models learn from sentences, and lose their way in anything much longer. */
const MOST_PIECE_TOKENS = 128;
/** No subword has more UTF-16 units, so a longer text need not be encoded to know that it is too long. */
const LONGEST_SUBWORD = 32;

export interface TranslateOptions {
  /** 4 by default; 1 is greedy search. */
  readonly beam?: number;
  /** The exponent of the length penalty: 0.6 by default. Higher favours longer output. */
  readonly alpha?: number;
  /** How many other translations to give at most. The best one does not depend on it. */
  readonly alternatives?: number;
  /** The most output tokens for a sentence. By default, the input's length + 50. */
  readonly maxLength?: number;
  /** With `false`, each text goes to the model, and its output comes back, as they stand. */
  readonly split?: boolean;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { readonly done: number; readonly total: number }) => void;
}

const optionsSchema = z.strictObject({
  beam: wholeNumber(1, 100).default(4),
  alpha: z.number({ error: "must be a number from 0 to 10" }).min(0).max(10).default(0.6),
  alternatives: wholeNumber(0, 100).default(0),
  maxLength: wholeNumber(1, 1_000_000).optional(),
  split: trueOrFalse.default(true),
  signal: z.unknown().optional(),
  onProgress: z.unknown().optional(),
});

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
    private readonly folder: ModelFolder,
    private readonly backend: Backend,
    private readonly searcher: Searcher,
  ) {}

  /** Opens a folder that `train` wrote. */
  static async load(model: string, options: DeviceOptions = {}): Promise<Translator> {
    if (typeof model !== "string") throw new DragomanError("No model was given. Name a folder that `train` wrote.");
    const folder = await openModelFolder(model);
    const backend = await openBackend(options);
    try {
      return new Translator(folder, backend, new Searcher(await loadTransformer(folder, backend), folder.subwords));
    } catch (error) {
      backend.dispose();
      throw error;
    }
  }

  /** Absent if the model was trained without naming them. */
  get languages(): Languages | undefined {
    return this.folder.languages;
  }

  /** For people: "cpu (AVX2, 2 threads)". */
  get device(): string {
    return this.backend.description;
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
    this.backend.dispose();
  }

  private async translateNow(texts: readonly string[], options: TranslateOptions): Promise<Translation[]> {
    const { split, alternatives, ...search } = validated(optionsSchema, options, "Translation options");
    const { signal, onProgress } = options;
    const layouts: TextLayout[] = [];
    const sources: number[][] = [];
    for (const [index, text] of texts.entries()) {
      await giveWay(signal);
      const layout = split ? layoutOf(text, (piece) => this.isShort(piece)) : { pieces: [text], gaps: ["", ""] };
      layouts.push(layout);
      for (const piece of layout.pieces) sources.push(this.sourceOf(split ? asModelInput(piece) : piece, index));
    }

    let done = 0;
    const onBatch = (count: number): void => {
      done += count;
      onProgress?.({ done, total: sources.length });
    };
    const found = await this.searcher.search(sources, { ...search, nBest: alternatives + 1, signal, onBatch });
    let next = 0;
    return layouts.map((layout) => {
      const candidates = layout.pieces.map(() => this.candidatesOf(found[next++], split));
      return assemble(layout, candidates, alternatives);
    });
  }

  private isShort(piece: string): boolean {
    const most = Math.min(MOST_PIECE_TOKENS, this.folder.config.maxPositions - 1);
    return piece.length <= most * LONGEST_SUBWORD && this.folder.subwords.encode(asModelInput(piece)).length <= most;
  }

  private sourceOf(piece: string, index: number): number[] {
    const { subwords, config } = this.folder;
    const source = [...subwords.encode(piece), subwords.endToken];
    if (source.length > config.maxPositions) {
      const fault = `has ${source.length} tokens, and the model takes ${config.maxPositions}. Shorten it, or allow splitting.`;
      throw new TextTooLong(index, fault);
    }
    return source;
  }

  private candidatesOf(hypotheses: readonly Hypothesis[], tidy: boolean): Candidate[] {
    if (hypotheses.length === 0) {
      throw new DragomanError(`The model ${this.folder.path} computes numbers that are not finite. Train it again.`);
    }
    return hypotheses.map(({ tokens, score, cut }) => {
      const text = this.folder.subwords.decode(tokens);
      return { text: tidy ? withoutControls(text) : text, score, cut };
    });
  }
}
