/** The entry point of a translator's Web Worker. */
import "./prelude.ts";
import { WorkerServer } from "../worker/server.ts";
import { checkOptions, openBackend } from "./backend.ts";
import { openModel } from "./open-model.ts";

new WorkerServer({ checkOptions, openModel, openBackend }, self);
// The page hears of an uncaught error, and replaces the worker. Of a rejection it would hear nothing.
addEventListener("unhandledrejection", ({ reason }) => reportError(reason));
