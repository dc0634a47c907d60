import * as z from "zod";
import type { Backend } from "../backends/backend.ts";
import { createWasmBackend } from "../backends/cpu/wasm.ts";
import { DragomanError, messageOf } from "../errors.ts";
import type { Watchers } from "../translate/protocol.ts";
import { oneOf, validated, wholeNumber } from "../validate.ts";

const optionsSchema = z.object({
  precision: oneOf("int8", "float32").default("int8"),
  threads: wholeNumber(1, 64).optional(),
});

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

export async function openBackend(options: Watchers): Promise<Backend> {
  const { precision } = validated(optionsSchema, options, "Loading options");
  return createWasmBackend(await compileKernels(options.signal), precision);
}
