/** The kernels' source files, which ship with the package, and the cache for what is compiled from them. */
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import envPaths from "env-paths";

export const PACKAGE_FOLDER = fileURLToPath(new URL("../..", import.meta.url));

export const sourceFolder = (device: "cpu" | "cuda"): string => join(PACKAGE_FOLDER, "kernels", device);

/** The files by name. */
export function readSources(device: "cpu" | "cuda"): Record<string, string> {
  const folder = sourceFolder(device);
  const names = readdirSync(folder).filter((name) => /\.(cpp|h|cu|cuh)$/.test(name));
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

/** Names a build after all that went into it, so that it can be kept until any of that changes. */
export function fingerprint(...ingredients: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(ingredients)).digest("hex").slice(0, 16);
}

export function cacheFolder(): string {
  return process.env.DRAGOMAN_CACHE || envPaths("dragoman", { suffix: "" }).cache;
}
