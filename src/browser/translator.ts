import { DragomanError } from "../base/errors.ts";
import { BaseTranslator } from "../translate/base-translator.ts";
import { WorkerClient } from "../worker/client.ts";
import { type StartThread, WorkerStopped } from "../worker/thread.ts";
import { absolute, locate, type ModelFiles } from "./locate.ts";

export interface LoadOptions {
  /** The languages of every call that names none. */
  readonly source?: string;
  readonly target?: string;
  /** The URL of a shortlist, in place of the model's own. With `false`, every sentence has the whole vocabulary. */
  readonly shortlist?: string | URL | false;
  /** Of the matrix products. By default `int8`, whatever the model's own. */
  readonly precision?: "int8" | "float32";
  /** By default, one for each core, up to 4. A page that is not cross-origin isolated always gets one. */
  readonly threads?: number;
  readonly signal?: AbortSignal;
  /** Follows the download of the weights, in bytes. `total` is 0 for as long as the server has not told it. */
  readonly onProgress?: (progress: { readonly done: number; readonly total: number }) => void;
  /** Receives lines meant for a person. */
  readonly onNotice?: (message: string) => void;
}

const startWebWorker: StartThread = (onMessage, onEnd) => {
  // Bundlers find the worker by this very form of words.
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => onMessage(data);
  worker.onerror = (event) => {
    event.preventDefault();
    worker.terminate();
    onEnd(event.message);
  };
  return { port: worker, hold: () => {}, stop: async () => worker.terminate() };
};

/** A model that runs as WebAssembly in a Web Worker. */
export class Translator extends BaseTranslator {
  /** Opens the model's folder at a URL. The browser keeps it, and downloads it again only when it has changed. */
  static async load(model: string | URL | ModelFiles, options: LoadOptions = {}): Promise<Translator> {
    if (typeof Worker === "undefined") {
      throw new DragomanError(
        'There are no Web Workers here. In Node, import "dragoman", not "dragoman/browser". ' +
          "In an extension's service worker, open an offscreen document, and translate there.",
      );
    }
    const { url, files } = locate(model);
    const request = { ...options, files, shortlist: options.shortlist && absolute(options.shortlist).href };
    try {
      return new Translator(await WorkerClient.load(startWebWorker, [url], request), options.onNotice);
    } catch (error) {
      const refused = error instanceof DOMException && error.name === "SecurityError";
      if (!refused && !(error instanceof WorkerStopped)) throw error;
      throw new DragomanError(
        "Dragoman's worker did not start. Serve all the files of dragoman/dist/bundle from the page's own origin, " +
          "with the page's Cross-Origin-Embedder-Policy if it has one, and let its content security policy allow " +
          "scripts from 'self'. An extension must translate in a page of its own, not in a content script.",
        { cause: error },
      );
    }
  }
}
