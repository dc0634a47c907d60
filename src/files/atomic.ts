import { open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, DragomanError, messageOf } from "../errors.ts";

/** Ends the name of a file or folder that is still being written. */
export const UNFINISHED = ".unfinished";

/**
 * Has `make` write a file or folder under another name, then renames it. Whenever the process dies, `path` is either
 * as it was or complete.
 */
export async function createAtomically(path: string, make: (temporary: string) => Promise<void>): Promise<void> {
  const temporary = path + UNFINISHED;
  const discard = (): Promise<void> => rm(temporary, { recursive: true, force: true });
  try {
    await discard();
    await make(temporary);
    await flush(temporary);
    await rename(temporary, path);
    await flush(dirname(path));
  } catch (error) {
    await discard().catch(() => {});
    throw writeFailure(path, error);
  }
}

/** Puts a folder's list of names on the disk, so that a power cut cannot undo it. Some systems have no way to. */
async function flush(path: string): Promise<void> {
  const handle = await open(path).catch(() => undefined);
  await handle?.sync().catch(() => {});
  await handle?.close();
}

/** Returns once the contents are on the disk. */
export async function writeDurably(path: string, contents: string | Uint8Array): Promise<void> {
  const file = await open(path, "w");
  try {
    await file.writeFile(contents);
    await file.sync();
  } finally {
    await file.close();
  }
}

export function replaceFile(path: string, contents: string | Uint8Array): Promise<void> {
  return createAtomically(path, (temporary) => writeDurably(temporary, contents));
}

/** A system error as a message for the user. Any other error is passed on as it is. */
export function writeFailure(path: string, error: unknown): unknown {
  const code = codeOf(error);
  if (code === undefined) return error;
  const full = code === "ENOSPC" || code === "EDQUOT";
  const cause = full ? "the disk is full. Make room" : `${messageOf(error)}. Check the folder and its permissions`;
  return new DragomanError(`${path} could not be written: ${cause}, then run the same command again.`);
}
