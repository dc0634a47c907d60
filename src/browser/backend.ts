import * as z from "zod/mini";
import type { Backend } from "../backends/backend.ts";
import { createWasmBackend } from "../backends/cpu/wasm.ts";
import type { StartHelper } from "../backends/cpu/wasm-team.ts";
import { DragomanError, messageOf } from "../base/errors.ts";
import { oneOf, validated, wholeNumber } from "../base/validate.ts";
import { languageOptions } from "../languages/options.ts";
import type { Watchers } from "../worker/messages.ts";

/** A page shares its machine, and a phone's further cores are slow ones. */
const MOST_DEFAULT_THREADS = 4;

const checkedElsewhere = z.optional(z.unknown());

const optionsSchema = z.strictObject({
  ...languageOptions,
  device: z.optional(oneOf("auto", "wasm")),
  precision: z._default(oneOf("int8", "float32"), "int8"),
  threads: z.optional(wholeNumber(1, 64)),
  shortlist: checkedElsewhere,
  ...{ files: checkedElsewhere, signal: checkedElsewhere, onProgress: checkedElsewhere, onNotice: checkedElsewhere },
});

export const checkOptions = (options: object): z.infer<typeof optionsSchema> =>
  validated(optionsSchema, options, "Loading options");

async function compileKernels(signal?: AbortSignal): Promise<WebAssembly.Module> {
  const url = new URL("./kernels.wasm", import.meta.url);
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    // Compiling from a stream would need the server to know the file's type.
    return await WebAssembly.compile(await response.arrayBuffer());
  } catch (error) {
    throw new DragomanError(
      `${url} did not load: ${messageOf(error).replace(/\.$/, "")}. It must be served beside the worker, to a browser ` +
        "with WebAssembly SIMD, and a content security policy must have 'wasm-unsafe-eval' in script-src.",
    );
  }
}

const startWebHelper: StartHelper = (assignment) => {
  const worker = new Worker(new URL("./helper.js", import.meta.url), { type: "module" });
  worker.postMessage(assignment);
  const started = new Promise((resolve, reject) => {
    worker.onmessage = resolve;
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error(event.message ?? "helper.js did not load"));
    };
  });
  return { started, stop: () => worker.terminate() };
};

export async function openBackend(options: Watchers): Promise<Backend> {
  const { precision, threads: asked } = checkOptions(options);
  const cores = navigator.hardwareConcurrency;
  // Only an isolated page may share memory among its workers.
  const threads = crossOriginIsolated ? (asked ?? Math.min(MOST_DEFAULT_THREADS, cores)) : 1;
  if (asked && asked > threads) {
    options.onNotice?.(
      "Using one thread. For more, serve the page and its scripts with the headers " +
        "Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.",
    );
  }
  const module = await compileKernels(options.signal);
  return createWasmBackend(module, { threads, cores, precision, startHelper: startWebHelper });
}
