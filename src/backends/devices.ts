import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { DragomanError, messageOf } from "../errors.ts";
import type { Backend } from "./backend.ts";
import { createNativeBackend, loadNativeLibrary } from "./cpu/native.ts";
import { WASM_FILE } from "./cpu/sources.ts";
import { createWasmBackend } from "./cpu/wasm.ts";

export const DEVICES = ["auto", "cpu", "wasm", "cuda"] as const;
export type Device = (typeof DEVICES)[number];

const MOST_THREADS = 1024;

export interface DeviceOptions {
  /** `auto`, the default, takes the fastest that works. A device asked for by name never falls back. */
  readonly device?: Device;
  /** By default, one for each core. */
  readonly threads?: number;
  /** Receives lines meant for a person: what was picked, and what deserves a look. */
  readonly onNotice?: (message: string) => void;
}

async function openNative({ threads = availableParallelism(), onNotice }: DeviceOptions): Promise<Backend> {
  const library = await loadNativeLibrary(() => onNotice?.("Compiling the CPU kernels. This happens once."));
  const wanted = process.env.DRAGOMAN_INSTRUCTION_SET || library.instructionSets[0];
  if (!library.instructionSets.includes(wanted)) {
    throw new DragomanError(`DRAGOMAN_INSTRUCTION_SET is "${wanted}"; use ${library.instructionSets.join(" or ")}`);
  }
  return createNativeBackend(library, wanted, threads);
}

async function openWasm(): Promise<Backend> {
  const bytes = await readFile(WASM_FILE).catch(() => {
    throw new DragomanError(`${WASM_FILE} is missing; run \`npm run build\``);
  });
  return createWasmBackend(await WebAssembly.compile(bytes));
}

async function openCuda(): Promise<Backend> {
  throw new DragomanError("this version of Dragoman has no CUDA backend; use the device cpu");
}

const OPENERS = { cpu: openNative, wasm: openWasm, cuda: openCuda };

export async function openBackend(options: DeviceOptions = {}): Promise<Backend> {
  const { device = "auto", threads = 1 } = options;
  if (!DEVICES.includes(device)) throw new DragomanError(`Unknown device "${device}". Use ${DEVICES.join(", ")}.`);
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw new DragomanError(`The number of threads must be a whole number from 1 to ${MOST_THREADS}, not ${threads}.`);
  }
  const open = (name: keyof typeof OPENERS): Promise<Backend> =>
    OPENERS[name](options).catch((error: unknown) => {
      throw new DragomanError(`The device ${name} is not available: ${messageOf(error)}.`);
    });
  if (device !== "auto") return open(device);
  return openNative(options).catch((error: unknown) => {
    options.onNotice?.(`Using WebAssembly, which is several times slower than native code: ${messageOf(error)}.`);
    return open("wasm");
  });
}
