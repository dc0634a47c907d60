import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const packageFolder = fileURLToPath(new URL("../../..", import.meta.url));

export const SOURCE_FOLDER = join(packageFolder, "kernels", "cpu");

/** Where `npm run build` puts the WebAssembly kernels. */
export const WASM_FILE = join(packageFolder, "dist", "kernels.wasm");

/** For every compiler and target. vector.h says why contraction is off. */
export const COMMON_FLAGS = ["-std=c++17", "-O2", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"];

/** The C++ files by name. */
export function readSources(): Record<string, string> {
  const names = readdirSync(SOURCE_FOLDER).filter((name) => /\.(cpp|h)$/.test(name));
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(SOURCE_FOLDER, name), "utf8")]));
}

/** Changes whenever the sources or these settings do, so that a build can be kept until then. */
export function fingerprint(settings: unknown): string {
  const description = JSON.stringify([readSources(), COMMON_FLAGS, settings]);
  return createHash("sha256").update(description).digest("hex").slice(0, 16);
}
