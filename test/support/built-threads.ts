/**
 * Stands in for src/base/threads.ts under Vitest. A worker that compiles its own sources takes over a second to start, so
 * tests start the bundles that `build-first.ts` has just made of them. The demo still starts them from source.
 */
import type { WorkerOptions } from "node:worker_threads";
import { startWorker as start } from "../../src/base/threads.ts?itself";

const BESIDE = new URL("../../dist/node/index.js", import.meta.url).href;

export const startWorker = (name: string, _besideUrl: string, options?: WorkerOptions) =>
  start(name === "node-worker" ? "node-start.cjs" : name, BESIDE, options);
