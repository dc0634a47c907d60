import type { DeviceOptions } from "../backends/devices.ts";
import { wrongArgument } from "../base/arguments.ts";
import type { Pair } from "../corpus/pair.ts";
import type { Languages } from "../languages/language.ts";
import type { OpenOptions } from "../store/open.ts";
import { WorkerClient } from "../worker/client.ts";
import type { PairScore } from "../worker/messages.ts";
import { startNodeThread } from "../worker/node-thread.ts";
import { BaseTranslator } from "./base-translator.ts";

export { TextRefused } from "../worker/messages.ts";
export type { TranslateOptions } from "./base-translator.ts";

export interface LoadOptions extends DeviceOptions, OpenOptions {
  /** Other models with the same subwords. Each token is chosen by the mean of all the models' log-probabilities. */
  readonly ensemble?: readonly (string | URL)[];
}

/** A model that runs in a worker thread. It keeps the program alive only while it has work. */
export class Translator extends BaseTranslator {
  /** Opens a model's folder or a Hugging Face name, or else the bundled model. `source` and `target` hold for every call. */
  static async load(model?: string | URL, options: LoadOptions = {}): Promise<Translator> {
    if (model !== undefined && typeof model !== "string" && !(model instanceof URL)) {
      throw wrongArgument(
        "Translator.load() takes a model's folder or name, or undefined, and then its options",
        model,
      );
    }
    const worker = await WorkerClient.load(startNodeThread, [model?.toString()], withoutUrls(options));
    return new Translator(worker, options.onNotice);
  }

  /** @internal For `rescore`. */
  scorePairs(pairs: readonly Pair[], wanted: Partial<Languages>, signal?: AbortSignal): Promise<PairScore[]> {
    const { source = this.worker.wanted.source, target = this.worker.wanted.target } = wanted;
    return this.worker.score({ kind: "score", model: 0, pairs, languages: { source, target } }, signal);
  }
}

/** A URL cannot be posted to the worker, which checks all else. */
const withoutUrls = (options: LoadOptions): LoadOptions =>
  Array.isArray(options?.ensemble)
    ? { ...options, ensemble: options.ensemble.map((model) => (model instanceof URL ? model.href : model)) }
    : options;
