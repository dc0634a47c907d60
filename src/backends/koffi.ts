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

/** The number that a call writes through a pointer. */
export function received(call: (out: [number]) => void): number {
  const out: [number] = [0];
  call(out);
  return out[0];
}
