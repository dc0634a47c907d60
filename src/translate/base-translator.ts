import { isRecord, wrongArgument } from "../base/arguments.ts";
import type { Passage } from "../formats/format.ts";
import { CHOICES, type Memory, withMemory } from "../formats/remembered.ts";
import { type Languages, standardCode } from "../languages/language.ts";
import { ModelLanguages } from "../languages/model-languages.ts";
import type { RichTranslation, Translation } from "../text/translation.ts";
import type { TranslateOptions as CallOptions, WorkerClient } from "../worker/client.ts";
import { type Progress, TextRefused } from "../worker/messages.ts";

export interface TranslateOptions extends CallOptions {
  /** Translations to use in place of the model's, for the texts that it holds or nearly holds. */
  readonly memory?: Memory;
}

/** All of a translator but its loading, which depends on the platform. */
export class BaseTranslator {
  /**
   * The direction of a call that names no languages. Absent if the model was trained without naming them, or has yet to
   * be given a target.
   */
  readonly languages: Languages | undefined;
  private readonly known: ModelLanguages;
  private saidUnchecked = false;

  protected constructor(
    protected readonly worker: WorkerClient,
    private readonly onNotice?: (message: string) => void,
  ) {
    const [stated] = worker.loaded.models;
    this.known = new ModelLanguages(stated);
    this.languages = this.defaultDirection(stated.languages);
    this.sayIfUnchecked(worker.wanted);
  }

  /** The standard codes of the languages that the model can write. Empty if it names none. */
  get targets(): string[] {
    return [...new Set(this.known.targets.map(standardCode))];
  }

  /** For people: "cpu (AVX2, 2 threads)". */
  get device(): string {
    return this.worker.loaded.device;
  }

  /**
   * Line breaks, indentation and empty lines are kept. The texts of a list, and of calls that overlap, are translated
   * in batches, which is much faster.
   */
  translate(text: string, options?: TranslateOptions): Promise<Translation>;
  translate(texts: readonly string[], options?: TranslateOptions): Promise<Translation[]>;
  async translate(
    input: string | readonly string[],
    options: TranslateOptions = {},
  ): Promise<Translation | Translation[]> {
    // A copy, because the caller may change the list while its later parts wait.
    const texts: unknown[] = Array.isArray(input) ? Array.from(input) : [input];
    if (!texts.every((text) => typeof text === "string")) {
      const wrong = texts.find((text) => typeof text !== "string");
      throw wrongArgument("translate() takes a string or a list of strings", wrong);
    }
    if (!isRecord(options as unknown)) {
      throw wrongArgument("translate() takes its options as an object, such as { beam: 1 }", options);
    }
    const { memory, ...others } = options;
    const translations = await (memory
      ? this.remembering(texts, memory, others)
      : this.translatePassages(texts, others));
    return typeof input === "string" ? translations[0] : translations;
  }

  /** @internal For the formats of files. The translation of a passage has `parts`. */
  translatePassages(texts: readonly (string | Passage)[], options: CallOptions): Promise<RichTranslation[]> {
    const { source = this.worker.wanted.source, target = this.worker.wanted.target } = options;
    this.sayIfUnchecked({ source, target });
    return this.worker.translate(0, texts, { ...options, source, target });
  }

  /** Frees the model's memory and threads, once the calls already made have ended. */
  dispose(): Promise<void> {
    return this.worker.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  private async remembering(texts: readonly string[], memory: Memory, options: CallOptions): Promise<Translation[]> {
    const { alternatives: wanted = 0, attention: _, ...plain } = options;
    const alternatives = Math.max(wanted, CHOICES);
    const translate = async (indices: number[]): Promise<Translation[]> => {
      const known = texts.length - indices.length;
      const onProgress = ({ done }: Progress): void =>
        options.onProgress?.({ done: known + done, total: texts.length });
      const unknown = indices.map((i) => texts[i]);
      return this.translatePassages(unknown, { ...options, alternatives, onProgress }).catch((error: unknown) => {
        throw error instanceof TextRefused ? new TextRefused(indices[error.index], error.fault) : error;
      });
    };
    const aside = (similar: readonly (string | Passage)[]): Promise<Translation[]> =>
      this.translatePassages(similar, { ...plain, onProgress: undefined });
    const asWanted = <Each extends Pick<Translation, "alternatives">>(each: Each): Each => ({
      ...{ ...each, alternatives: each.alternatives.slice(0, wanted) },
    });
    const results = await withMemory<never>(texts, () => memory, translate, aside);
    return results.map((result) => ({ ...asWanted(result), sentences: result.sentences.map(asWanted) }));
  }

  private defaultDirection(own: Languages | undefined): Languages | undefined {
    const { wanted } = this.worker;
    if (!this.known.steeredBy || (own && (wanted.source ?? wanted.target) === undefined)) return own;
    const { source, target } = this.known.choose(wanted);
    return source && target ? { source: standardCode(source), target: standardCode(target) } : own;
  }

  private sayIfUnchecked({ source, target }: Partial<Languages>): void {
    const asked = target ?? source;
    if (asked === undefined || this.saidUnchecked || this.known.steeredBy || this.known.groups.length > 0) return;
    this.saidUnchecked = true;
    this.onNotice?.(
      `${this.worker.loaded.models[0].name} does not name its languages, so "${asked}" can be neither checked nor chosen. ` +
        "It translates as it was trained to.",
    );
  }
}
