import { DragomanError } from "../errors.ts";
import { readJson } from "../files/json.ts";

/** Of model folders, runs and checkpoints. docs/formats.md describes each version. */
export const FORMAT_VERSION = 1;

/** Reads a JSON file that states its format version. A newer one is refused before anything else in it is judged. */
export async function readVersioned(path: string, remedy: string): Promise<unknown> {
  const value = await readJson(path, remedy);
  const version = typeof value === "object" && value !== null && "formatVersion" in value && value.formatVersion;
  if (typeof version !== "number") {
    throw new DragomanError(`${path} has no "formatVersion", so Dragoman did not write it. ${remedy}`);
  }
  if (version > FORMAT_VERSION) {
    throw new DragomanError(
      `${path} has format version ${version}, and this Dragoman reads up to ${FORMAT_VERSION}. Upgrade Dragoman.`,
    );
  }
  return value;
}
