import type { LibraryHandle } from "koffi";

export type Koffi = typeof import("koffi")["default"];

/** C functions run on a stack of koffi's, and NVRTC is a whole compiler. This is the most that koffi allows. */
const STACK_BYTES = 16 * 2 ** 20;

/** Imported only when needed, so that WebAssembly still runs where koffi has no build. */
export async function loadKoffi(): Promise<Koffi> {
  const { default: koffi } = await import("koffi");
  try {
    koffi.config({ sync_stack_size: STACK_BYTES });
  } catch {
    // A library has been loaded already, here or elsewhere in the program, and that fixes the settings.
  }
  return koffi;
}

const RTLD_LAZY = 1;

/**
 * koffi unloads a library when it is collected or its thread ends, but the kernels', CUDA's and MPI's have threads and
 * exit handlers that would then run unmapped code. So the system is given a reference that is never returned.
 */
export function loadForGood(koffi: Koffi, path: string, options: { global?: boolean } = {}): LibraryHandle {
  const library = koffi.load(path, options);
  if (process.platform === "win32") koffi.load("kernel32.dll").func("void* LoadLibraryW(const char16_t* path)")(path);
  else koffi.load(null).func("void* dlopen(const char* path, int flags)")(path, RTLD_LAZY);
  return library;
}

/** The number that a call writes through a pointer. */
export function received(call: (out: [number]) => void): number {
  const out: [number] = [0];
  call(out);
  return out[0];
}
