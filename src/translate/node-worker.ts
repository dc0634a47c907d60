/** The entry point of a translator's worker thread in Node. */
import { parentPort } from "node:worker_threads";
import { openBackend } from "../backends/devices.ts";
import { openModel } from "../store/open.ts";
import { Host } from "./host.ts";

const host = new Host({ openModel, openBackend }, (message) => parentPort?.postMessage(message));
parentPort?.on("message", (message) => host.receive(message));
// After an uncaught error, the device's memory and threads would outlive the worker.
process.on("exit", () => host.freeDevice());
