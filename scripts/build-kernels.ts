/** Builds the WebAssembly kernels and, where there is a compiler, the native ones. Each is kept until it changes. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { COMMON_FLAGS, WASM_FILE } from "../src/backends/cpu/build-settings.ts";
import { nativeLibrary } from "../src/backends/cpu/compile.ts";
import { PAGE_BYTES, PAGES } from "../src/backends/cpu/wasm-memory.ts";
import { fingerprint, readSources } from "../src/backends/sources.ts";
import { messageOf } from "../src/base/errors.ts";

const WASM_FLAGS = [
  ...["-msimd128", "-matomics", "-mbulk-memory", "-mnontrapping-fptoint", "-DINSTRUCTION_SET=wasm"],
  ...["-nostdlib", "-fno-exceptions", "-Wl,--no-entry,--export-dynamic,--strip-all"],
  "-Wl,--export=__heap_base,--export=__stack_pointer,--import-memory,--shared-memory",
  `-Wl,--initial-memory=${PAGES.initial * PAGE_BYTES},--max-memory=${PAGES.most * PAGE_BYTES}`,
];

async function buildWasm(): Promise<void> {
  const stampFile = `${WASM_FILE}.stamp`;
  const stamp = fingerprint(readSources("cpu"), COMMON_FLAGS, WASM_FLAGS);
  if (existsSync(WASM_FILE) && existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  console.error("Compiling the WebAssembly kernels.");
  const { commands, runLLVM } = await import("@yowasp/clang");
  const words = [...COMMON_FLAGS, ...WASM_FLAGS, "kernels.cpp", "wasm.cpp", "-o", "kernels.wasm"];
  // Only a first call with no command passes on the option that keeps the compiler from logging its own loading.
  await runLLVM(undefined, {}, { fetchProgress: () => {} });
  const files = await commands["clang++"](words, readSources("cpu"));
  const wasm = files?.["kernels.wasm"];
  if (!(wasm instanceof Uint8Array)) throw new Error("The compiler wrote no WebAssembly");
  mkdirSync(dirname(WASM_FILE), { recursive: true });
  writeFileSync(WASM_FILE, wasm);
  writeFileSync(stampFile, stamp);
}

async function buildNative(): Promise<void> {
  await nativeLibrary(() => console.error("Compiling the native kernels.")).catch((error: unknown) =>
    console.error(`The native kernels were not built, so WebAssembly will run: ${messageOf(error)}.`),
  );
}

await Promise.all([buildNative(), buildWasm()]);
