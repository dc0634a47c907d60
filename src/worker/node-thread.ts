import { SHARE_ENV, type WorkerOptions } from "node:worker_threads";
import { startWorker } from "../base/threads.ts";
import type { StartThread } from "./thread.ts";

const OPTIONS: WorkerOptions = {
  env: SHARE_ENV,
  // By default the young generation grows to 48 MB, though nearly all in it is dead after one step of a search.
  resourceLimits: { maxYoungGenerationSizeMb: 12 },
};

export const startNodeThread: StartThread = (onMessage, onEnd) => {
  const worker = startWorker("node-worker", import.meta.url, OPTIONS);
  let cause: unknown;
  let stopping = false;
  worker.on("message", onMessage);
  worker.on("error", (error) => {
    cause = error;
  });
  worker.on("exit", () => onEnd(cause));
  return {
    port: worker,
    hold: (held) => (held || stopping ? worker.ref() : worker.unref()),
    async stop() {
      stopping = true;
      await worker.terminate();
    },
  };
};
