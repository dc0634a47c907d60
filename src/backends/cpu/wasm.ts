import { counted } from "../../base/wording.ts";
import { type Backend, CPU_SIZES } from "../backend.ts";
import type { Elements } from "../matrix.ts";
import type { PackedType } from "../packed.ts";
import { ARGUMENT_SLOTS, bindKernels, callerOf } from "./bindings.ts";
import { Heap } from "./heap.ts";
import { bindPackedKernels, type Memory } from "./packed.ts";
import { createMemory, growTo, PAGE_BYTES, PAGES } from "./wasm-memory.ts";
import { instantiate, type StartHelper, startTeam } from "./wasm-team.ts";

interface WasmOptions {
  readonly threads: number;
  /** How many of them can run at once. */
  readonly cores: number;
  readonly precision?: PackedType;
  readonly startHelper: StartHelper;
}

const bytesIn = (array: Elements): Uint8Array => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/** The CPU kernels as WebAssembly SIMD. A call blocks its thread, which a page's main thread may not do. */
export async function createWasmBackend(
  module: WebAssembly.Module,
  { threads, cores, precision, startHelper }: WasmOptions,
): Promise<Backend> {
  const memory = createMemory();
  const program = { module, memory };
  const exports = instantiate(program);
  const heap = new Heap(exports.__heap_base.value, (bytes) => growTo(memory, bytes));
  const slotAddress = heap.allocate(ARGUMENT_SLOTS * Float64Array.BYTES_PER_ELEMENT);
  // A view of a shared memory stays valid when the memory grows.
  const slotView = new Float64Array(memory.buffer, slotAddress, ARGUMENT_SLOTS);
  const team = await startTeam({ program, exports, heap }, threads, startHelper);

  const kernels = new Map<string, (team: number, slots: number) => void>();
  const call = callerOf((name, slots) => {
    const kernel = kernels.get(name) ?? exports[`dragoman_wasm_${name}`];
    kernels.set(name, kernel);
    slotView.set(slots);
    kernel(team.address, slotAddress);
  });
  const access: Memory = {
    allocate: (bytes) => heap.allocate(bytes),
    free: (address) => heap.free(address),
    upload: (address, from) => new Uint8Array(memory.buffer, address, from.byteLength).set(bytesIn(from)),
  };
  const traits = ["SIMD", precision === "int8" && precision, counted(threads, "thread")];

  return {
    description: `wasm (${traits.filter(Boolean).join(", ")})`,
    real: "float32",
    working: "float32",
    sizes: CPU_SIZES,
    nominalFlops: 2e10 * Math.min(threads, cores) ** 0.9,
    memoryBytes: PAGES.most * PAGE_BYTES,
    kernels: bindKernels(call),
    together: call.together,
    packed: bindPackedKernels(call, access, precision),
    ...access,
    download: (address, into) => bytesIn(into).set(new Uint8Array(memory.buffer, address, into.byteLength)),
    // The memory is collected with this object, once the helpers have let go of it.
    dispose: team.stop,
  };
}
