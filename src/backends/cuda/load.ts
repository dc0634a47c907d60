/** Loads the driver, NVRTC and cuBLASLt. A failure's message is a clause: cause, then remedy. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { LibraryHandle } from "koffi";
import { DragomanError, messageOf } from "../../base/errors.ts";
import { type Koffi, loadForGood, loadKoffi, received } from "../koffi.ts";
import { CONSTANTS, CUBLASLT_FUNCTIONS, DRIVER_FUNCTIONS, NVRTC_FUNCTIONS } from "./api.ts";
import { bindCalls, type Calls, hasStatus } from "./library.ts";
import { candidatesFor, chosenFolders, DRIVER_FILE, howToGetLibraries, LIBRARY_FILES, namesIn } from "./locate.ts";

export type Driver = Calls<typeof DRIVER_FUNCTIONS>;
export type Nvrtc = Calls<typeof NVRTC_FUNCTIONS>;
export type CublasLt = Calls<typeof CUBLASLT_FUNCTIONS>;

const SUPPORTED_MAJORS = [13, 12];

/** There is no NVIDIA GPU here, which is not worth a word unless one was asked for. */
export class NoGpu extends DragomanError {}

export interface CudaLibraries {
  readonly koffi: Koffi;
  readonly driver: Driver;
  readonly nvrtc: Nvrtc;
  readonly cublasLt: CublasLt;
  /** The driver's and cuBLASLt's. */
  readonly versions: readonly number[];
}

function loadDriver(koffi: Koffi): Driver {
  const path =
    chosenFolders()
      .map((folder) => join(folder, DRIVER_FILE))
      .find(existsSync) ?? DRIVER_FILE;
  let library: LibraryHandle;
  try {
    library = loadForGood(koffi, path);
  } catch (error) {
    if (isAbsolute(path)) {
      throw new DragomanError(`${path} did not load (${messageOf(error)}); take it out of DRAGOMAN_CUDA_PATH`);
    }
    throw new NoGpu(`NVIDIA's driver (${DRIVER_FILE}) was not found; install it, or in a container pass the GPU in`);
  }
  const errorString = library.func(`int cuGetErrorString(${DRIVER_FUNCTIONS.cuGetErrorString})`);
  const driver = bindCalls(library, DRIVER_FUNCTIONS, (status) => {
    const text: [string | null] = [null];
    return (errorString(status, text) === 0 && text[0]) || "unknown error";
  });
  try {
    driver.cuInit(0);
  } catch (error) {
    if (hasStatus(error, CONSTANTS.CUDA_ERROR_NO_DEVICE))
      throw new NoGpu("the driver sees no GPU; check CUDA_VISIBLE_DEVICES");
    throw new DragomanError(`the driver did not start (${messageOf(error)}); see whether \`nvidia-smi\` works`);
  }
  return driver;
}

/** The first of these versions that loads, and its path. */
export function findLibrary(koffi: Koffi, files: readonly string[], remedy: string): [LibraryHandle, string] {
  let failure = "was not found";
  for (const path of candidatesFor(files)) {
    try {
      return [loadForGood(koffi, path), path];
    } catch (error) {
      if (isAbsolute(path)) failure = `did not load from ${path} (${messageOf(error)})`;
    }
  }
  throw new DragomanError(`${files[0]} ${failure}; ${remedy}`);
}

export function loadNvrtc(koffi: Koffi, majors: readonly number[] = SUPPORTED_MAJORS): Nvrtc {
  const [library, path] = findLibrary(koffi, majors.map(LIBRARY_FILES.nvrtc), howToGetLibraries(majors[0]));
  // NVRTC opens this by its bare name, which the system's loader finds outside its path only if it is loaded already.
  const beside = isAbsolute(path) ? namesIn(dirname(path)) : [];
  for (const name of beside.filter((file) => /nvrtc-builtins(\.so\.\d+\.\d+|64_\d+\.dll)$/.test(file))) {
    loadForGood(koffi, join(dirname(path), name));
  }
  return bindCalls(library, NVRTC_FUNCTIONS, library.func("const char* nvrtcGetErrorString(int)"));
}

export async function startDriver(): Promise<Pick<CudaLibraries, "koffi" | "driver">> {
  const koffi = await loadKoffi().catch((error: unknown) => {
    throw new NoGpu(`koffi did not load (${messageOf(error)}); install Dragoman with its optional dependencies`);
  });
  return { koffi, driver: loadDriver(koffi) };
}

export function loadCudaLibraries(koffi: Koffi, driver: Driver): CudaLibraries {
  const version = received((out) => driver.cuDriverGetVersion(out)); // 12040 for 12.4
  const majors = SUPPORTED_MAJORS.filter((major) => major <= version / 1000);
  if (majors.length === 0) {
    throw new DragomanError(`the driver runs CUDA ${Math.floor(version / 1000)}, and 12 is needed; upgrade the driver`);
  }
  const nvrtc = loadNvrtc(koffi, majors);
  const [library] = findLibrary(koffi, majors.map(LIBRARY_FILES.cublasLt), howToGetLibraries(majors[0]));
  const cublasLt = bindCalls(library, CUBLASLT_FUNCTIONS, library.func("const char* cublasLtGetStatusString(int)"));
  const ofCublasLt = [CONSTANTS.MAJOR_VERSION, CONSTANTS.MINOR_VERSION, CONSTANTS.PATCH_LEVEL].map((part) =>
    received((out) => cublasLt.cublasLtGetProperty(part, out)),
  );
  return { koffi, driver, nvrtc, cublasLt, versions: [version, ...ofCublasLt] };
}
