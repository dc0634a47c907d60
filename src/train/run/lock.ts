/** One process to a run's folder. */
import { closeSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join, resolve } from "node:path";
import { DragomanError } from "../../base/errors.ts";
import { writeFailure } from "../../files/atomic.ts";
import { tryLock } from "../../files/lock.ts";

export const LOCK_FILE = "run.lock";

function inUse(path: string): DragomanError {
  let holder = "another process";
  try {
    holder = /^process \d+ on [\w.-]+/.exec(readFileSync(path, "utf8"))?.[0] ?? holder;
  } catch {
    // It has just ended, or Windows keeps the file shut.
  }
  return new DragomanError(
    `${dirname(path)} is in use: ${holder} is training there. Wait for it or stop it, or name another folder.`,
  );
}

async function acquire(path: string, notify: (message: string) => void): Promise<number> {
  const lock = await tryLock(path);
  if (!lock) throw inUse(path);
  const { descriptor, isExclusive } = lock;
  if (!isExclusive) notify(`${dirname(path)} cannot be locked here. Start no second run in it.`);
  try {
    writeFileSync(descriptor, `process ${process.pid} on ${hostname()}`.padEnd(300));
  } catch {
    // It only serves the message. The next write will tell of a full disk.
  }
  return descriptor;
}

/** Removes `folder` and its parents up to `top`, as far as they are empty. */
function removeEmpty(folder: string, top: string): void {
  try {
    for (let each = folder; each.length >= top.length; each = dirname(each)) rmdirSync(each);
  } catch {
    // It holds a run.
  }
}

/** Makes the folder if need be, and locks it. The function that it gives unlocks it, and takes back an unused folder. */
export async function lockFolder(folder: string, notify: (message: string) => void): Promise<() => void> {
  const path = join(folder, LOCK_FILE);
  try {
    const made = await mkdir(resolve(folder), { recursive: true });
    const descriptor = await acquire(path, notify);
    return () => {
      try {
        rmSync(path, { force: true });
      } catch {
        // A file that is left behind blocks nobody.
      }
      closeSync(descriptor);
      if (made) removeEmpty(resolve(folder), made);
    };
  } catch (error) {
    throw writeFailure(folder, error);
  }
}
