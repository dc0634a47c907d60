/**
 * One process to a run's folder. The lock is the operating system's, which lets go of it when its holder dies, so
 * nothing has to guess whether a process id, after a reboot or in another container, still means the same process.
 */
import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { mkdir } from "node:fs/promises";
import { hostname, constants as system } from "node:os";
import { dirname, join, resolve } from "node:path";
import { loadKoffi } from "../backends/koffi.ts";
import { codeOf, DragomanError } from "../errors.ts";
import { writeFailure } from "../files/atomic.ts";

export const LOCK_FILE = "run.lock";

const IS_WINDOWS = process.platform === "win32";
/** libuv's UV_FS_O_EXLOCK: Windows lets nobody else open the file. */
const WINDOWS_EXCLUSIVE = 0x1000_0000;
/** flock's LOCK_EX | LOCK_NB. */
const EXCLUSIVE_WITHOUT_WAITING = 2 | 4;

async function flock(descriptor: number): Promise<"locked" | "busy" | "unsupported"> {
  try {
    const koffi = await loadKoffi();
    if (koffi.load(null).func("int flock(int, int)")(descriptor, EXCLUSIVE_WITHOUT_WAITING) === 0) return "locked";
    return koffi.errno() === system.errno.EWOULDBLOCK ? "busy" : "unsupported";
  } catch {
    return "unsupported"; // koffi has no build for this system
  }
}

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
  const descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT | (IS_WINDOWS ? WINDOWS_EXCLUSIVE : 0));
  const outcome = IS_WINDOWS ? "locked" : await flock(descriptor);
  // A holder removes the file before it lets go, and a lock on a removed file keeps nobody out.
  const isCurrent = statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(descriptor).ino;
  if (outcome === "busy" || !isCurrent) {
    closeSync(descriptor);
    if (outcome === "busy") throw inUse(path);
    return acquire(path, notify);
  }
  if (outcome === "unsupported") notify(`${dirname(path)} cannot be locked here. Start no second run in it.`);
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
    throw IS_WINDOWS && codeOf(error) === "EBUSY" ? inUse(path) : writeFailure(folder, error);
  }
}
