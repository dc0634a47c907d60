import { readFile } from "node:fs/promises";
import { checkTexts } from "../base/arguments.ts";
import { DragomanError, messageOf } from "../base/errors.ts";
import { type Backend, OutOfMemory } from "./backend.ts";
import { WASM_FILE } from "./cpu/build-settings.ts";
import { defaultThreads, usableCores } from "./cpu/cores.ts";
import { createNativeBackend } from "./cpu/native.ts";
import { loadNativeLibrary } from "./cpu/native-library.ts";
import { startNodeHelper } from "./cpu/start-node-helper.ts";
import { createWasmBackend } from "./cpu/wasm.ts";
import { NoGpu, startDriver } from "./cuda/load.ts";
import { DEVICES, type Device, isSixteenBits, PRECISIONS, type Precision } from "./device-names.ts";
import type { Replaceable } from "./fall-back.ts";
import { fingerprint } from "./sources.ts";

export type { Device, Precision };

const MOST_THREADS = 1024;

export interface DeviceOptions {
  /** `auto`, the default, takes the fastest that works. A device asked for by name never falls back. */
  readonly device?: Device;
  /** Of the matrix products. By default bfloat16 on a GPU, and elsewhere the model's own. `int8` only translates. */
  readonly precision?: Precision;
  /** By default, one for each core, up to 16. */
  readonly threads?: number;
  /** Receives lines meant for a person: what was picked, and what deserves a look. */
  readonly onNotice?: (message: string) => void;
}

interface Opening extends DeviceOptions {
  readonly place: number;
}

async function openNative({ threads = defaultThreads(), precision, onNotice }: DeviceOptions): Promise<Backend> {
  const library = await loadNativeLibrary(() => onNotice?.("Compiling the CPU kernels. This happens once."));
  const wanted = process.env.DRAGOMAN_INSTRUCTION_SET || library.instructionSets[0];
  if (!library.instructionSets.includes(wanted)) {
    throw new DragomanError(`DRAGOMAN_INSTRUCTION_SET is "${wanted}"; use ${library.instructionSets.join(" or ")}`);
  }
  return createNativeBackend(library, wanted, threads, precision);
}

async function openWasm({ threads = defaultThreads(), precision }: DeviceOptions): Promise<Backend> {
  if (isSixteenBits(precision)) throw new DragomanError(`it has no ${precision}; use another precision or device`);
  const bytes = await readFile(WASM_FILE).catch(() => {
    throw new DragomanError(`${WASM_FILE} is missing; run \`npm run build\``);
  });
  const options = { threads, cores: usableCores(), precision, startHelper: startNodeHelper };
  const backend = await createWasmBackend(await WebAssembly.compile(bytes), options);
  return { ...backend, packing: fingerprint(bytes.toString("base64")) };
}

async function openCuda({ precision = "bfloat16", place, onNotice }: Opening): Promise<Backend> {
  if (precision === "int8" || precision === "int16")
    throw new NoGpu(`it has no ${precision}; use another precision or device`);
  await startDriver(); // so that a machine with no GPU loads no more
  const { createCudaBackend } = await import("./cuda/backend.ts");
  return createCudaBackend(precision, place, onNotice).catch((error: unknown) => {
    throw error instanceof OutOfMemory
      ? new DragomanError("its memory is full; free some, or use --device cpu")
      : error;
  });
}

const OPENERS = { cpu: openNative, wasm: openWasm, cuda: openCuda };

const clauseOf = (error: unknown): string => messageOf(error).replace(/\.$/, "");

async function openNamed(name: keyof typeof OPENERS, options: Opening): Promise<Backend> {
  return OPENERS[name](options).catch((error: unknown) => {
    throw new DragomanError(`The device ${name} is not available: ${clauseOf(error)}.`);
  });
}

async function openFastest(options: Opening): Promise<Backend | Replaceable> {
  const openNext = (reason: unknown): Promise<Backend> => {
    if (!(reason instanceof NoGpu)) options.onNotice?.(`Not using the GPU: ${clauseOf(reason)}.`);
    return openNative(options).catch((error: unknown) => {
      if (isSixteenBits(options.precision))
        throw new DragomanError(`No device has ${options.precision}: ${clauseOf(error)}.`);
      options.onNotice?.(`Using WebAssembly, which is several times slower than native code: ${clauseOf(error)}.`);
      return openNamed("wasm", options);
    });
  };
  return openCuda(options).then((gpu) => ({ ...gpu, openNext }), openNext);
}

/** `place` is this process's number among those that share the host's GPUs. */
export async function openBackend(given: DeviceOptions = {}, place = 0): Promise<Backend> {
  const options = { ...given, place };
  const { device = "auto", threads = 1, precision = "float32" } = options;
  checkTexts({ device, precision }, "Device options");
  if (!DEVICES.includes(device)) throw new DragomanError(`Unknown device "${device}". Use ${DEVICES.join(", ")}.`);
  if (!PRECISIONS.includes(precision)) {
    throw new DragomanError(`Unknown precision "${precision}". Use ${PRECISIONS.join(", ")}.`);
  }
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw new DragomanError(`The number of threads must be a whole number from 1 to ${MOST_THREADS}, not ${threads}.`);
  }
  return device === "auto" ? openFastest(options) : openNamed(device, options);
}
