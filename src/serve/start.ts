import { getRequestListener } from "@hono/node-server";
import { DragomanError } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { SHORTLIST_FILE } from "../store/stored-model.ts";
import type { LoadOptions } from "../translate/translator.ts";
import { WorkerClient } from "../worker/client.ts";
import { startNodeThread } from "../worker/node-thread.ts";
import { termListsOf } from "../worker/term-lists.ts";
import { createApp } from "./app.ts";
import { Directions } from "./directions.ts";
import { FileService } from "./file-service.ts";
import { Glossaries } from "./glossaries.ts";
import { Health } from "./health.ts";
import { listen } from "./listen.ts";
import { type ServeOptions, serveOptionsSchema } from "./options.ts";
import { Service } from "./service.ts";

export interface Server extends AsyncDisposable {
  /** Such as "http://127.0.0.1:5000". */
  readonly url: string;
  /** For people: "cpu (AVX2, 2 threads)". */
  readonly device: string;
  /** Takes no more connections, gives the requests in flight 25 seconds, and frees the models. */
  close(): Promise<void>;
}

/** The adapter is much quicker with its own Request and Response as the globals, which only a process's owner may allow. */
export async function startServer(options: ServeOptions, { ownsProcess = false } = {}): Promise<Server> {
  const settings = validated(serveOptionsSchema, options, "Server options");
  const { source, target, shortlist, device, precision, threads, signal, onNotice } = options;
  const loading: LoadOptions = { source, target, shortlist, device, precision, threads, signal, onNotice };
  const { glossary, doNotTranslate, protect } = options;
  termListsOf({ glossary, doNotTranslate }); // refuses wrong ones before any model is loaded
  const standing = {
    beam: settings.beam,
    protect,
    doNotTranslate: doNotTranslate && Object.freeze([...doNotTranslate]),
  };
  const models = settings.models?.length ? settings.models : [undefined];
  if (shortlist && models.length > 1) {
    throw new DragomanError(
      `A shortlist is for one model. Put ${shortlist} into its model's folder, as ${SHORTLIST_FILE}.`,
    );
  }
  // A call with no texts replaces a dead worker, and does nothing else.
  const health: Health = new Health(() => worker.translate(0, [], {}));
  // One worker holds all the models, so that they take turns on the cores and never fight for them.
  const worker = await WorkerClient.load(health.watching(startNodeThread), models, loading);
  try {
    const directions = new Directions(worker.loaded.models, worker.wanted);
    const service = new Service(worker, directions, await Glossaries.load(directions, options), standing);
    await service.prepare();
    const files = new FileService(service, settings.fileLimit);
    const app = createApp({ service, files, health }, settings, onNotice);
    const answer = getRequestListener(app.fetch, { hostname: "localhost", overrideGlobalObjects: ownsProcess });
    const listener = await listen(answer, settings.host, settings.port);
    const { address, family, port } = listener.address;
    if (settings.apiKey === undefined && !/^(127\.|::1$)/.test(address)) {
      onNotice?.(`Anyone who can reach ${address} can use this server. Give it an API key to prevent that.`);
    }
    let closing: Promise<void> | undefined;
    const close = (): Promise<void> => {
      closing ??= listener.close().then(() => {
        files.downloads.clear();
        return worker.dispose();
      });
      return closing;
    };
    const url = `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
    return { url, device: worker.loaded.device, close, [Symbol.asyncDispose]: close };
  } catch (error) {
    await worker.dispose();
    throw error;
  }
}
