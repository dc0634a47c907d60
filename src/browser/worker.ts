/** The entry point of a translator's Web Worker. */
import "./prelude.ts";
import { Host } from "../translate/host.ts";
import { checkOptions, openBackend } from "./backend.ts";
import { openModel } from "./open-model.ts";

const host = new Host({ checkOptions, openModel, openBackend }, (message) => postMessage(message));
addEventListener("message", ({ data }) => host.receive(data));
// The page hears of an uncaught error, and replaces the worker. Of a rejection it would hear nothing.
addEventListener("unhandledrejection", ({ reason }) => reportError(reason));
