import { basename } from "node:path";
import { DragomanError } from "../../base/errors.ts";
import { counted } from "../../base/wording.ts";
import { type Backend, CPU_SIZES, OutOfMemory } from "../backend.ts";
import { isSixteenBits, type Precision } from "../device-names.ts";
import { bindKernels, callerOf } from "./bindings.ts";
import { usableCores } from "./cores.ts";
import { machineMemory } from "./machine-memory.ts";
import type { NativeKernel, NativeLibrary } from "./native-library.ts";
import { bindPackedKernels, type Memory } from "./packed.ts";

const LABELS: Readonly<Record<string, string>> = {
  avx512: "AVX-512",
  avx2: "AVX2",
  neondot: "NEON with dot products",
  portable: process.arch === "arm64" ? "NEON" : "portable vectors",
};

function checkPrecision(library: NativeLibrary, instructionSet: string, precision?: Precision): void {
  const hasInt16 = instructionSet === "avx512" || instructionSet === "avx2";
  if (precision === "int16" && !hasInt16)
    throw new DragomanError("int16 needs a processor with AVX2; use the precision float32");
  if (precision === "bfloat16" && !(instructionSet === "avx512" && library.hasBfloat16)) {
    const others = hasInt16 ? "int16 or float32" : "float32";
    throw new DragomanError(`bfloat16 needs a processor with AVX-512 BF16; use the precision ${others}`);
  }
}

export function createNativeBackend(
  library: NativeLibrary,
  instructionSet: string,
  threads: number,
  precision?: Precision,
): Backend {
  checkPrecision(library, instructionSet, precision);
  const rounds = isSixteenBits(precision);
  let team = library.startTeam(threads);
  if (team === 0) throw new DragomanError(`The system refused to start ${threads} threads. Ask for fewer.`);
  const allocations = new Set<number>();
  const kernels = new Map<string, NativeKernel>();

  function checkOpen(): void {
    if (team === 0) throw new Error("The backend has been disposed of");
  }

  const call = callerOf((name, slots) => {
    checkOpen();
    const kernel =
      kernels.get(name) ??
      library.kernel(instructionSet, rounds && name === "multiply" ? `multiply_${precision}` : name);
    kernels.set(name, kernel);
    kernel(team, slots);
  });
  const memory: Memory = {
    allocate(bytes) {
      checkOpen();
      const address = library.allocate(Math.max(bytes, 1));
      if (address === 0) throw new OutOfMemory(bytes);
      allocations.add(address);
      return address;
    },
    free(address) {
      if (allocations.delete(address)) library.free(address);
    },
    upload(address, from) {
      checkOpen();
      library.upload(address, from, from.byteLength);
    },
  };
  const traits = [LABELS[instructionSet], precision !== "float32" && precision, counted(threads, "thread")];

  return {
    description: `cpu (${traits.filter(Boolean).join(", ")})`,
    real: "float32",
    working: "float32",
    sizes: CPU_SIZES,
    nominalFlops:
      (rounds ? 1e11 : instructionSet === "portable" ? 3e10 : 7e10) * Math.min(threads, usableCores()) ** 0.9,
    memoryBytes: machineMemory(),
    kernels: bindKernels(call),
    together: call.together,
    packed: rounds ? undefined : bindPackedKernels(call, memory, precision),
    // The file is named after its sources.
    packing: `${basename(library.path)} ${instructionSet}`,
    ...memory,
    download(address, into) {
      checkOpen();
      library.download(into, address, into.byteLength);
    },
    dispose() {
      for (const address of allocations) library.free(address);
      allocations.clear();
      library.stopTeam(team);
      team = 0;
    },
  };
}
