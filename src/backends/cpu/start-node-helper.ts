import { startWorker } from "../../base/threads.ts";
import type { StartHelper } from "./wasm-team.ts";

export const startNodeHelper: StartHelper = (workerData) => {
  const worker = startWorker("node-helper", import.meta.url, { workerData });
  const started = new Promise((resolve, reject) => worker.once("message", resolve).on("error", reject));
  // Whoever gives a helper work waits for it, so the helper need not keep the program alive.
  return { started: started.then(() => worker.unref()), stop: () => void worker.terminate() };
};
