import { DragomanError } from "../errors.ts";
import type { Languages } from "../languages/language.ts";
import type { Engine, TranslateOptions } from "./engine.ts";
import type { Translation } from "./translation.ts";

/** All of a translator but its loading, which depends on the platform. */
export class BaseTranslator {
  protected constructor(private readonly engine: Engine) {}

  /** Absent if the model was trained without naming them. */
  get languages(): Languages | undefined {
    return this.engine.loaded.models[0].languages;
  }

  /** For people: "cpu (AVX2, 2 threads)". */
  get device(): string {
    return this.engine.loaded.device;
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
      throw new DragomanError("translate() takes a string or a list of strings.");
    }
    if (typeof options !== "object" || options === null) {
      throw new DragomanError("translate() takes its options as an object, such as { beam: 1 }.");
    }
    const translations = await this.engine.translate(0, texts, options);
    return typeof input === "string" ? translations[0] : translations;
  }

  /** Frees the model's memory and threads, once the calls already made have ended. */
  dispose(): Promise<void> {
    return this.engine.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }
}
