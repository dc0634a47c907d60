/** The entry point of each further thread of the WebAssembly kernels, in Node. */
import { parentPort, workerData } from "node:worker_threads";
import { serveTeam } from "./wasm-team.ts";

serveTeam(workerData, () => parentPort?.postMessage("started"));
