/** The entry point of a translator's worker thread in Node. */

import { parentPort } from "node:worker_threads";
import * as z from "zod/mini";
import { openBackend } from "../backends/devices.ts";
import { validated } from "../base/validate.ts";
import { languageOptions } from "../languages/options.ts";
import { openModel } from "../store/open.ts";
import { type Platform, WorkerServer } from "./server.ts";

/** The device checks their values. */
const given = z.optional(z.unknown());
const optionsSchema = z.strictObject({
  ...languageOptions,
  device: given,
  precision: given,
  threads: given,
  shortlist: given,
  ensemble: given,
  signal: given,
  onNotice: given,
});
const checkOptions = (options: object): void => void validated(optionsSchema, options, "Loading options");

const platform: Platform = {
  ...{ checkOptions, openModel, openBackend },
  openMembers: async (...given) => (await import("../store/ensemble.ts")).openMembers(...given),
  scorePairs: async (...given) => (await import("./score-pairs.ts")).scorePairs(...given),
};

if (!parentPort) throw new Error("node-worker runs only as a worker thread");
const server = new WorkerServer(platform, parentPort);
// After an uncaught error, the device's memory and threads would outlive the worker.
process.on("exit", () => server.freeDevice());
