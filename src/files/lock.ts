/**
 * The operating system's lock on a file. It is let go when its holder dies, so nothing has to guess whether a process
 * id, after a reboot or in another container, still means the same process.
 */
import { closeSync, constants, fstatSync, openSync, statSync } from "node:fs";
import { constants as system } from "node:os";
import { loadKoffi } from "../backends/koffi.ts";
import { codeOf } from "../base/errors.ts";

const IS_WINDOWS = process.platform === "win32";
/** libuv's UV_FS_O_EXLOCK: Windows lets nobody else open the file. */
const WINDOWS_EXCLUSIVE = 0x1000_0000;
/** flock's LOCK_EX | LOCK_NB. */
const EXCLUSIVE_WITHOUT_WAITING = 2 | 4;

export interface Lock {
  /** Closing it lets go. */
  readonly descriptor: number;
  /** False on a system or a disk that has no locks. */
  readonly isExclusive: boolean;
}

async function flock(descriptor: number): Promise<"locked" | "busy" | "unsupported"> {
  try {
    const koffi = await loadKoffi();
    if (koffi.load(null).func("int flock(int, int)")(descriptor, EXCLUSIVE_WITHOUT_WAITING) === 0) return "locked";
    return koffi.errno() === system.errno.EWOULDBLOCK ? "busy" : "unsupported";
  } catch {
    return "unsupported"; // koffi has no build for this system
  }
}

/** Makes the file if need be, and locks it. Undefined if another holds it. */
export async function tryLock(path: string): Promise<Lock | undefined> {
  let descriptor: number;
  try {
    descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT | (IS_WINDOWS ? WINDOWS_EXCLUSIVE : 0));
  } catch (error) {
    if (IS_WINDOWS && codeOf(error) === "EBUSY") return undefined;
    throw error;
  }
  const outcome = IS_WINDOWS ? "locked" : await flock(descriptor);
  // A holder may remove the file before it lets go, and a lock on a removed file keeps nobody out.
  const isCurrent = statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(descriptor).ino;
  if (outcome !== "busy" && isCurrent) return { descriptor, isExclusive: outcome === "locked" };
  closeSync(descriptor);
  return outcome === "busy" ? undefined : tryLock(path);
}
