import { join } from "node:path";
import { familySync, MUSL } from "detect-libc";
import { PACKAGE_FOLDER, sourceFolder } from "../sources.ts";

export const SOURCE_FOLDER = sourceFolder("cpu");

/** Where `npm run build` puts the WebAssembly kernels. */
export const WASM_FILE = join(PACKAGE_FOLDER, "dist", "kernels.wasm");

/** For every compiler and target. vector.h says why contraction is off. */
export const COMMON_FLAGS = ["-std=c++17", "-O2", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"];

const X86_FLAGS = {
  avx512: ["-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mavx512vnni", "-mfma"],
  avx2: ["-mavx2", "-mfma"],
};

export const ARM_FLAGS = { neondot: ["-march=armv8.2-a+dotprod"] };

/** The flags of each instruction set that is built for an architecture, fastest first. */
export function instructionSetsOf(arch: string): Readonly<Record<string, readonly string[]>> {
  return { ...(arch === "x64" ? X86_FLAGS : {}), ...(arch === "arm64" ? ARM_FLAGS : {}), portable: [] };
}

/** What a native library must be built for to load here, such as "darwin-arm64" or "linux-x64-musl". */
export function ownTarget(): string {
  const target = `${process.platform}-${process.arch}`;
  return familySync() === MUSL ? `${target}-musl` : target;
}
