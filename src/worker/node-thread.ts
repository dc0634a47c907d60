import { SHARE_ENV, type Worker, type WorkerOptions } from "node:worker_threads";
import { startWorker } from "../base/threads.ts";
import type { StartThread } from "./thread.ts";

const ENTRY = import.meta.url.endsWith(".js") ? "node-start.cjs" : "node-worker";

const OPTIONS: WorkerOptions = {
  env: SHARE_ENV,
  // By default the young generation grows to 48 MB, though nearly all in it is dead after one step of a search.
  resourceLimits: { maxYoungGenerationSizeMb: 12 },
};

interface Started {
  readonly worker: Worker;
  /** Gives the error, if there was one. */
  readonly ended: Promise<unknown>;
}

function start(): Started {
  const worker = startWorker(ENTRY, import.meta.url, OPTIONS);
  let cause: unknown;
  worker.on("error", (error) => {
    cause = error;
  });
  return { worker, ended: new Promise((resolve) => worker.on("exit", () => resolve(cause))) };
}

let early: Started | undefined;

/** For a program that is about to load a model: the worker loads its code while this thread loads its own. */
export function startThreadEarly(): void {
  early ??= start();
  early.worker.unref();
}

export const startNodeThread: StartThread = (onMessage, onEnd) => {
  const { worker, ended } = early ?? start();
  early = undefined;
  let stopping = false;
  worker.on("message", onMessage).ref();
  ended.then(onEnd);
  return {
    port: worker,
    hold: (held) => (held || stopping ? worker.ref() : worker.unref()),
    async stop() {
      stopping = true;
      await worker.terminate();
    },
  };
};
