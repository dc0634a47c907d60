/** Builds the stand-in for CUDA. It is one library, under the names of NVIDIA's four. */
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { DRIVER_FILE, LIBRARY_FILES } from "../../../src/backends/cuda/locate.ts";
import { fingerprint, PACKAGE_FOLDER } from "../../../src/backends/sources.ts";

const SOURCES = dirname(fileURLToPath(import.meta.url));

function compile(folder: string, nvidia: string): void {
  const parts = readdirSync(SOURCES).filter((name) => name.endsWith(".cpp"));
  const options = [
    ...[
      "-std=c++17",
      "-O3",
      "-Wall",
      "-pedantic-errors",
      "-shared",
      "-fPIC",
      "-fno-strict-aliasing",
      "-fno-gnu-unique", // or it could never be unloaded
      "-fno-semantic-interposition",
    ],
    ...["-isystem", join(nvidia, "include"), `-I${SOURCES}`, `-DEMULATOR_SOURCES=${JSON.stringify(SOURCES)}`],
    ...["-isystem", join(nvidia, "../nccl/include")],
    ...["-x", "c++", "-", "-o", join(folder, DRIVER_FILE), "-Wl,-z,defs", "-ldl"],
    ...[`-L${join(nvidia, "lib")}`, `-l:${LIBRARY_FILES.cublasLt(13)}`],
    // Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH.
    `-Wl,--disable-new-dtags,-rpath,${join(nvidia, "lib")}`,
  ];
  // As one unit, so that the headers are read once.
  execFileSync("g++", options, { input: parts.map((name) => `#include "${name}"\n`).join("") });
  for (const fileOf of Object.values(LIBRARY_FILES)) symlinkSync(DRIVER_FILE, join(folder, fileOf(13)));
  symlinkSync(DRIVER_FILE, join(folder, "libnccl.so.2"));
}

/** Returns the library's folder. `nvidia` holds the real `include` and `lib`. */
export function buildEmulator(nvidia: string): string {
  const texts = readdirSync(SOURCES).map((name) => readFileSync(join(SOURCES, name), "utf8"));
  const folder = join(PACKAGE_FOLDER, "build", "cuda-emulator", fingerprint(texts, SOURCES, nvidia));
  if (existsSync(folder)) return folder;
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    compile(draft, nvidia);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error; // or another test file was first
  }
  return folder;
}
