import { OutOfMemory } from "../backend.ts";

export const PAGE_BYTES = 65536;

/** The limits that the module is built with: its data and first stack, and 4 GiB. */
export const PAGES = { initial: 4, most: 65536 };

/** A shared memory reserves addresses for its maximum at once, and a phone may refuse that many. */
export function createMemory(maximum = PAGES.most): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: PAGES.initial, maximum, shared: true });
  } catch (error) {
    if (!(error instanceof RangeError) || maximum <= PAGES.most / 32) throw error;
    return createMemory(maximum / 2);
  }
}

export function growTo(memory: WebAssembly.Memory, bytes: number): void {
  const missing = bytes - memory.buffer.byteLength;
  try {
    if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  } catch {
    throw new OutOfMemory(missing);
  }
}
