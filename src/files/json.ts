import { readFile } from "node:fs/promises";
import { checkVersion, parseJson, readFailure } from "./contents.ts";

export const jsonText = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

/** Reads a file that Dragoman wrote. `remedy` is a sentence for when it is missing or damaged. */
export async function readJson(path: string, remedy: string): Promise<unknown> {
  try {
    return parseJson(await readFile(path));
  } catch (error) {
    throw readFailure(path, error, remedy);
  }
}

/** The same, for a file that states its format version. */
export async function readVersioned(path: string, newest: number, remedy: string): Promise<unknown> {
  const value = await readJson(path, remedy);
  checkVersion(path, value, newest, remedy);
  return value;
}
