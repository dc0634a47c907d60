/** Builds the native kernels for every system, or for those in DRAGOMAN_TARGETS. Zig caches what has not changed. */
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { COMMON_FLAGS, instructionSetsOf, SOURCE_FOLDER } from "../src/backends/cpu/build-settings.ts";
import { PREBUILT_FOLDER, prebuiltFile, TARGETS, type Target } from "../src/backends/cpu/prebuilt.ts";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";
import { DragomanError } from "../src/base/errors.ts";
import { findZig, type Zig } from "./zig.ts";

/** With the oldest release of each system that is to load the library. */
const TRIPLES: Readonly<Record<Target, string>> = {
  "linux-x64": "x86_64-linux-gnu.2.17",
  "linux-x64-musl": "x86_64-linux-musl",
  "linux-arm64": "aarch64-linux-gnu.2.17",
  "linux-arm64-musl": "aarch64-linux-musl",
  "darwin-x64": "x86_64-macos.10.15",
  "darwin-arm64": "aarch64-macos.11.0",
  "win32-x64": "x86_64-windows-gnu",
  "win32-arm64": "aarch64-windows-gnu",
};

/** Nothing may need the C++ library. Unlike other compilers, Zig keeps a frame pointer and debugging data unasked. */
const FLAGS = [...COMMON_FLAGS, "-fPIC", "-fno-exceptions", "-fno-rtti", "-fomit-frame-pointer", "-g0"];

const WINDOWS_LIBRARIES = ["-lapi-ms-win-core-synch-l1-2-0"];

function wantedTargets(): readonly Target[] {
  const named = process.env.DRAGOMAN_TARGETS;
  if (!named) return TARGETS;
  if (named === "none") return [];
  return named.split(",").map((name) => {
    const target = TARGETS.find((each) => each === name.trim());
    if (!target) throw new DragomanError(`DRAGOMAN_TARGETS names "${name}". Use ${TARGETS.join(", ")} or none.`);
    return target;
  });
}

async function build(zig: Zig, target: Target): Promise<void> {
  const [platform, arch] = target.split("-");
  const folder = join(PACKAGE_FOLDER, "build", "prebuilt", target);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const compile = async (name: string, source: string, triple: string, flags: readonly string[]): Promise<string> => {
    const object = join(folder, `${name}.o`);
    const words = [...FLAGS, ...flags.flatMap(zig.spelling), "-c", join(SOURCE_FOLDER, source), "-o", object];
    await zig.run("c++", "-target", triple, ...words);
    return object;
  };
  const objects = [await compile("native", "native.cpp", TRIPLES[target], [])];
  // The kernels are the same under either C library, so musl takes glibc's from Zig's cache.
  const triple = TRIPLES[target.replace("-musl", "") as Target];
  for (const [set, flags] of Object.entries(instructionSetsOf(arch))) {
    objects.push(await compile(set, "kernels.cpp", triple, [...flags, `-DINSTRUCTION_SET=${set}`]));
  }
  // The linker leaves other files beside the library, so it is not sent to the package.
  const file = prebuiltFile(target);
  const linked = join(folder, basename(file));
  const libraries = platform === "win32" ? WINDOWS_LIBRARIES : [];
  await zig.run("cc", "-target", TRIPLES[target], "-O2", "-s", "-shared", ...objects, ...libraries, "-o", linked);
  mkdirSync(dirname(file), { recursive: true });
  copyFileSync(linked, file);
}

async function buildAll(): Promise<void> {
  const targets = wantedTargets();
  const zig = targets.length > 0 ? await findZig() : undefined;
  rmSync(PREBUILT_FOLDER, { recursive: true, force: true });
  if (!zig) return;
  for (const target of targets) {
    console.error(`Building the native kernels for ${target}.`);
    await build(zig, target);
  }
}

try {
  await buildAll();
} catch (error) {
  if (!(error instanceof DragomanError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
