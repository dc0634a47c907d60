import type { Backend } from "../../src/backends/backend.ts";
import { createNativeBackend } from "../../src/backends/cpu/native.ts";
import { loadNativeLibrary } from "../../src/backends/cpu/native-library.ts";
import { openBackend } from "../../src/backends/devices.ts";
import { messageOf } from "../../src/base/errors.ts";

/** Every build of the CPU kernels that this machine runs. */
export async function cpuVariants(): Promise<{ name: string; open(threads: number): Promise<Backend> }[]> {
  const wasm = { name: "wasm", open: (threads: number) => openBackend({ device: "wasm", threads }) };
  try {
    const library = await loadNativeLibrary();
    const native = library.instructionSets.map((name) => ({
      name,
      open: async (threads: number) => createNativeBackend(library, name, threads),
    }));
    return [...native, wasm];
  } catch (error) {
    if (process.env.DRAGOMAN_REQUIRE_PEERS) throw error;
    console.warn(`Skipped the native kernels: ${messageOf(error)}.`);
    return [wasm];
  }
}
