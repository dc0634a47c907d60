import { type Backend, CPU_SIZES, OutOfMemory } from "../backend.ts";
import type { Elements } from "../matrix.ts";
import type { PackedType } from "../packed.ts";
import { ARGUMENT_SLOTS, bindKernels, callerOf } from "./bindings.ts";
import { Heap } from "./heap.ts";
import { bindPackedKernels, type Memory } from "./packed.ts";

const PAGE_BYTES = 65536;

type WasmKernel = (team: 0, slots: number) => void;

const bytesIn = (array: Elements): Uint8Array => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/** The CPU kernels as WebAssembly SIMD, on the calling thread. */
export async function createWasmBackend(module: WebAssembly.Module, precision?: PackedType): Promise<Backend> {
  const { exports } = await WebAssembly.instantiate(module);
  const memory = exports.memory as WebAssembly.Memory;
  const heap = new Heap((exports.__heap_base as WebAssembly.Global).value, (bytes) => {
    const missing = bytes - memory.buffer.byteLength;
    try {
      if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
    } catch {
      throw new OutOfMemory(missing);
    }
  });
  const slotAddress = heap.allocate(ARGUMENT_SLOTS * Float64Array.BYTES_PER_ELEMENT);

  // Growing the memory detaches its buffer, so no view of it is kept.
  const call = callerOf((name, slots) => {
    new Float64Array(memory.buffer, slotAddress, ARGUMENT_SLOTS).set(slots);
    (exports[`dragoman_wasm_${name}`] as WasmKernel)(0, slotAddress);
  });
  const access: Memory = {
    allocate: (bytes) => heap.allocate(bytes),
    free: (address) => heap.free(address),
    upload: (address, from) => new Uint8Array(memory.buffer, address, from.byteLength).set(bytesIn(from)),
  };
  return {
    description: "wasm (SIMD, 1 thread)",
    real: "float32",
    working: "float32",
    sizes: CPU_SIZES,
    nominalFlops: 2e10,
    kernels: bindKernels(call),
    packed: bindPackedKernels(call, access, precision),
    ...access,
    download: (address, into) => bytesIn(into).set(new Uint8Array(memory.buffer, address, into.byteLength)),
    dispose() {
      // The instance and its memory are collected with this object.
    },
  };
}
