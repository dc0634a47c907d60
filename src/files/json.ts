import { readFile } from "node:fs/promises";
import { checkVersion, parseJson, readFailure } from "./contents.ts";

export const jsonText = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

/** Reads a file that Dragoman wrote, with its format version. `remedy` is a sentence for when it is missing or damaged. */
export async function readVersioned(path: string, newest: number, remedy: string): Promise<unknown> {
  const value = await readFile(path)
    .then((bytes) => parseJson(bytes))
    .catch((error: unknown) => {
      throw readFailure(path, error, remedy);
    });
  checkVersion(path, value, newest, remedy);
  return value;
}
