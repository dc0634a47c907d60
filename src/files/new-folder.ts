/** Writes a folder among a user's files. Only what this call made is ever removed, and of two calls at once one wins. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rmdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { codeOf, DragomanError } from "../base/errors.ts";
import { flush, type Make, removingOnFailure, renameWhenFree, UNFINISHED, writeFailure } from "./atomic.ts";
import { isSystemClutter } from "./clutter.ts";

/** Stands in a folder while files are moved into it. Only one process can make it. */
const CLAIM = ".being-filled";

const isUnfinished = (name: string): boolean => name.startsWith(".") && name.endsWith(UNFINISHED);

const taken = (path: string, name: string): DragomanError =>
  new DragomanError(`${path} already holds ${name}, and nothing is overwritten. Name a new folder.`);

/** Throws unless `path` is an empty folder, or does not exist yet. */
export async function refuseIfTaken(path: string, ownName?: string): Promise<void> {
  const names = await readdir(path).catch((error: unknown): string[] => {
    if (codeOf(error) === "ENOENT") return [];
    if (codeOf(error) === "ENOTDIR") throw new DragomanError(`${path} is not a folder. Name a new folder.`);
    throw writeFailure(path, error);
  });
  const held = names.find((name) => name !== ownName && !isUnfinished(name) && !isSystemClutter(name));
  if (held !== undefined) throw taken(path, held);
}

/** Has `make` fill a folder of another name. Its files appear at `path` only once all are whole. */
export function createFolder(path: string, make: Make): Promise<void> {
  // A folder that exists is not replaced, because it may be a mount point, or where a shell stands.
  const exists = existsSync(path);
  const ending = `.${randomUUID()}${UNFINISHED}`;
  const temporary = exists ? resolve(path, ending) : resolve(path) + ending;
  return removingOnFailure(path, temporary, async () => {
    await mkdir(temporary, { recursive: true });
    await make(temporary);
    await flush(temporary);
    await (exists ? moveFilesUp : moveWhole)(temporary, path);
    await flush(dirname(temporary));
  });
}

/** No system renames a folder over one that holds something. */
async function moveWhole(temporary: string, path: string): Promise<void> {
  await renameWhenFree(temporary, resolve(path)).catch(async (error: unknown) => {
    await refuseIfTaken(path);
    throw error;
  });
}

async function moveFilesUp(temporary: string, path: string): Promise<void> {
  await mkdir(join(path, CLAIM)).catch((error: unknown) => {
    throw codeOf(error) === "EEXIST" ? taken(path, "the files of another export") : error;
  });
  try {
    await refuseIfTaken(path, CLAIM);
    for (const name of await readdir(temporary)) await renameWhenFree(join(temporary, name), join(path, name));
    await rmdir(temporary);
  } finally {
    await rmdir(join(path, CLAIM));
  }
}
