import { readFile } from "node:fs/promises";
import { codeOf, DragomanError, messageOf } from "../errors.ts";

export const jsonText = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

/** Reads a file that Dragoman wrote. `remedy` is a sentence for when it is missing or damaged. */
export async function readJson(path: string, remedy: string): Promise<unknown> {
  try {
    return JSON.parse((await readFile(path, "utf8")).replace(/^\uFEFF/, ""));
  } catch (error) {
    throw readFailure(path, error, remedy);
  }
}

export function readFailure(path: string, error: unknown, remedy: string): DragomanError {
  const code = codeOf(error);
  const fault = code === undefined ? "is damaged" : "cannot be read";
  const cause = messageOf(error).replace(/[\s\p{Cc}]+/gu, " "); // it may quote the file
  return new DragomanError(`${path} ${code === "ENOENT" ? "is missing" : `${fault}: ${cause}`}. ${remedy}`);
}
