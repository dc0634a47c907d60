import { DragomanError } from "../errors.ts";
import { readJson } from "../files/json.ts";

/** They count apart, so that a new training setting leaves models readable by older releases. See docs/formats.md. */
export const MODEL_FORMAT = 1;
export const RUN_FORMAT = 1;

/** Reads a JSON file that states its format version. A newer one is refused before anything else in it is judged. */
export async function readVersioned(path: string, newest: number, remedy: string): Promise<unknown> {
  const value = await readJson(path, remedy);
  const version = typeof value === "object" && value !== null && "formatVersion" in value && value.formatVersion;
  if (typeof version !== "number") {
    throw new DragomanError(`${path} has no "formatVersion", so Dragoman did not write it. ${remedy}`);
  }
  if (version > newest) {
    throw new DragomanError(
      `${path} has format version ${version}, and this Dragoman reads up to ${newest}. Upgrade Dragoman.`,
    );
  }
  return value;
}
