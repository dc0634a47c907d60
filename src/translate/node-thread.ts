import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { SHARE_ENV, Worker, type WorkerOptions } from "node:worker_threads";
import type { StartThread } from "./connection.ts";

const OPTIONS: WorkerOptions = {
  env: SHARE_ENV,
  // The program's own flags, such as --input-type, may not suit a worker.
  execArgv: [],
  // By default the young generation grows to 48 MB, though nearly all in it is dead after one step of a search.
  resourceLimits: { maxYoungGenerationSizeMb: 12 },
};

function newWorker(): Worker {
  if (!import.meta.url.endsWith(".ts")) return new Worker(new URL("./node-worker.js", import.meta.url), OPTIONS);
  // Run from source, a worker needs a loader of TypeScript of its own.
  const api = pathToFileURL(createRequire(import.meta.url).resolve("tsx/esm/api"));
  const tsx = JSON.stringify(new URL("./index.mjs", api));
  const entry = JSON.stringify(new URL("./node-worker.ts", import.meta.url));
  return new Worker(`import(${tsx}).then((tsx) => (tsx.register(), import(${entry})))`, { ...OPTIONS, eval: true });
}

export const startNodeThread: StartThread = (onMessage, onEnd) => {
  const worker = newWorker();
  let cause: unknown;
  let stopping = false;
  worker.on("message", onMessage);
  worker.on("error", (error) => {
    cause = error;
  });
  worker.on("exit", () => onEnd(cause));
  return {
    post: (message) => worker.postMessage(message),
    hold: (held) => (held || stopping ? worker.ref() : worker.unref()),
    async stop() {
      stopping = true;
      await worker.terminate();
    },
  };
};
