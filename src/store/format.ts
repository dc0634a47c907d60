import { readFile } from "node:fs/promises";
import { checkVersion, parseJson, readFailure } from "../files/json.ts";

/** Runs count apart from models, so that a new training setting leaves models readable by older releases. */
export const RUN_FORMAT = 1;

/** Reads a JSON file that states its format version. */
export async function readVersioned(path: string, newest: number, remedy: string): Promise<unknown> {
  const value = await readFile(path)
    .then(parseJson)
    .catch((error: unknown) => {
      throw readFailure(path, error, remedy);
    });
  checkVersion(path, value, newest, remedy);
  return value;
}
