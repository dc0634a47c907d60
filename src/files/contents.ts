/** Judging what a file holds, wherever its bytes came from. */
import { codeOf, DragomanError, messageOf } from "../base/errors.ts";

/** The decoder drops a byte order mark. */
export const parseJson = (bytes: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(bytes));

/** `remedy` is a sentence for when the file is missing or damaged. */
export function readFailure(path: string, error: unknown, remedy: string): DragomanError {
  const code = codeOf(error);
  const fault = code === undefined ? "is damaged" : "cannot be read";
  const cause = messageOf(error).replace(/[\s\p{Cc}]+/gu, " "); // it may quote the file
  return new DragomanError(`${path} ${code === "ENOENT" ? "is missing" : `${fault}: ${cause}`}. ${remedy}`);
}

export const fieldOf = (value: unknown, key: string): unknown =>
  typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;

/** For a file that states its format version. A newer one is refused before anything else in it is judged. */
export function checkVersion(path: string, value: unknown, newest: number, remedy: string): void {
  const version = fieldOf(value, "formatVersion");
  if (typeof version !== "number") {
    throw new DragomanError(`${path} has no "formatVersion", so Dragoman did not write it. ${remedy}`);
  }
  if (version > newest) {
    throw new DragomanError(
      `${path} has format version ${version}, and this Dragoman reads up to ${newest}. Upgrade Dragoman.`,
    );
  }
}
