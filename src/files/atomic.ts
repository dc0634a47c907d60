import { open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, DragomanError, messageOf } from "../base/errors.ts";

/** Ends the name of a file or folder that is still being written. */
export const UNFINISHED = ".unfinished";

const WAITS_FOR_A_FILE_IN_USE = [10, 30, 100, 300, 1000, 3000];

/** Windows renames nothing that another program has open, and virus scanners open every new file for a moment. */
export async function renameWhenFree(from: string, to: string): Promise<void> {
  for (const milliseconds of process.platform === "win32" ? WAITS_FOR_A_FILE_IN_USE : []) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "")) throw error;
      await sleep(milliseconds);
    }
  }
  await rename(from, to);
}

export type Make = (temporary: string) => Promise<void>;

const discard = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/**
 * Has `make` write a file or folder under another name, then renames it. Whenever the process dies, `path` is either
 * as it was or complete. It clears away what an earlier try left, so it is for folders of Dragoman's own, as a run's.
 */
export function createAtomically(path: string, make: Make): Promise<void> {
  return removingOnFailure(path, path + UNFINISHED, async (temporary) => {
    await discard(temporary);
    await make(temporary);
    await flush(temporary);
    await renameWhenFree(temporary, path);
    await flush(dirname(path));
  });
}

export async function removingOnFailure(path: string, temporary: string, use: Make): Promise<void> {
  try {
    await use(temporary);
  } catch (error) {
    await discard(temporary).catch(() => {});
    throw writeFailure(path, error);
  }
}

/** Puts a folder's list of names on the disk, so that a power cut cannot undo it. Some systems have no way to. */
export async function flush(path: string): Promise<void> {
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

function causeOf(error: unknown, elsewhere: string): string {
  const code = codeOf(error);
  if (code === "ENOSPC" || code === "EDQUOT") return "the disk is full. Make room";
  if (code === "EROFS") return `its file system is read-only. ${elsewhere}`;
  // Node's recursive mkdir hides the true cause behind this code.
  if (code === "ENOENT" && (error as NodeJS.ErrnoException).syscall === "mkdir") {
    return `its folder cannot be made, as happens on a read-only file system. ${elsewhere}`;
  }
  return `${messageOf(error)}. Check the folder and its permissions`;
}

/** A system error as a message for the user. Any other error is passed on as it is. */
export function writeFailure(path: string, error: unknown, elsewhere = "Name a place that can be written"): unknown {
  if (codeOf(error) === undefined) return error;
  const cause = causeOf(error, elsewhere);
  return new DragomanError(`${path} could not be written: ${cause}, then run the same command again.`);
}
