import type { DeviceOptions } from "../backends/devices.ts";
import type { OpenOptions } from "../store/open.ts";
import { BaseTranslator } from "./base-translator.ts";
import { Engine } from "./engine.ts";
import { startNodeThread } from "./node-thread.ts";

export type { TranslateOptions } from "./engine.ts";
export { TextRefused } from "./protocol.ts";

export interface LoadOptions extends DeviceOptions, OpenOptions {}

/** A model that runs in a worker thread. It keeps the program alive only while it has work. */
export class Translator extends BaseTranslator {
  /** Opens a model's folder or a Hugging Face name, or else the bundled model. `source` and `target` hold for every call. */
  static async load(model?: string, options: LoadOptions = {}): Promise<Translator> {
    return new Translator(await Engine.load(startNodeThread, [model], options), options.onNotice);
  }
}
