import { checkVersion } from "../files/contents.ts";
import { readJson } from "../files/json.ts";

/** Runs count apart from models, so that a new training setting leaves models readable by older releases. */
export const RUN_FORMAT = 1;

/** Reads a JSON file that states its format version. */
export async function readVersioned(path: string, newest: number, remedy: string): Promise<unknown> {
  const value = await readJson(path, remedy);
  checkVersion(path, value, newest, remedy);
  return value;
}
