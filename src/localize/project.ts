/** A project's files and its lock, changed in an order that any interruption leaves sound. */
import { readFile, rm } from "node:fs/promises";
import { dirname, relative, resolve, sep } from "node:path";
import { codeOf, DragomanError, messageOf } from "../base/errors.ts";
import { writeFailure } from "../files/atomic.ts";
import { writeOutput } from "../files/output.ts";
import { formatLock, type Lock, type LockedFile, parseLock } from "./lock.ts";

const NOTHING: LockedFile = { entries: [], retired: [] };

export async function readIfThere(path: string): Promise<Buffer | undefined> {
  try {
    return await readFile(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw new DragomanError(`${path} could not be read: ${messageOf(error)}. Check its permissions.`);
  }
}

/** One run writes at a time, so the temporary file has a fixed name, and what a killed run left is used up. */
export const writeWhole = (path: string, contents: string | Uint8Array): Promise<void> =>
  writeOutput(path, (write) => write(contents), ".dragoman");

export class Project {
  readonly lock: Lock;

  private constructor(
    private readonly lockPath: string,
    private saved: string,
  ) {
    this.lock = parseLock(lockPath, saved);
  }

  static async open(lockPath: string): Promise<Project> {
    // Git may have changed its line ends.
    const text = new TextDecoder().decode(await readIfThere(lockPath)).replaceAll("\r\n", "\n");
    return new Project(lockPath, text);
  }

  /** What the lock calls a file, on every computer. */
  nameOf(path: string): string {
    return relative(dirname(this.lockPath), path).replaceAll(sep, "/").normalize("NFC");
  }

  pathOf(name: string): string {
    return relative("", resolve(dirname(this.lockPath), name));
  }

  known(name: string): LockedFile {
    return this.lock.get(name) ?? NOTHING;
  }

  /** The lock learns of the new text first. Until the next save it knows the old too, so either file may be found. */
  async replace(
    name: string,
    locked: LockedFile,
    old: LockedFile["entries"],
    write: () => Promise<void>,
  ): Promise<void> {
    this.lock.set(name, { ...locked, entries: [...old, ...locked.entries] });
    await this.save();
    await write();
    this.lock.set(name, locked);
  }

  async remove(path: string): Promise<void> {
    await rm(path, { force: true }).catch((error: unknown) => Promise.reject(writeFailure(path, error)));
  }

  async save(): Promise<void> {
    const text = formatLock(this.lock);
    if (text === this.saved || (this.saved === "" && this.lock.size === 0)) return;
    await writeWhole(this.lockPath, text);
    this.saved = text;
  }
}
