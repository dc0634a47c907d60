import { createHash } from "node:crypto";
import { open, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../base/errors.ts";
import type { Folder, OpenFile } from "./folder.ts";

const HASHED_AT_ONCE = 2 ** 20;

export async function openDiskFile(path: string): Promise<OpenFile> {
  const found = await stat(path);
  if (!found.isFile()) throw new Error("it is not a file"); // opening a pipe would wait for ever
  const { size } = found;
  const stamp = { path: await realpath(path), version: `${size} ${found.mtimeMs} ${found.ino}` };
  const handle = await open(path);

  async function read(bytes: Uint8Array, position: number): Promise<void> {
    for (let filled = 0; filled < bytes.length; ) {
      const count = Math.min(bytes.length - filled, 2 ** 30);
      const { bytesRead } = await handle.read(bytes, filled, count, position + filled);
      if (bytesRead === 0) throw new Error("it is cut off");
      filled += bytesRead;
    }
  }

  async function sha256(start: number): Promise<string> {
    const [hash, buffer] = [createHash("sha256"), new Uint8Array(Math.min(size, HASHED_AT_ONCE))];
    for (let position = start; position < size; position += buffer.length) {
      const part = buffer.subarray(0, size - position);
      await read(part, position);
      hash.update(part);
    }
    return hash.digest("hex");
  }

  return { size, stamp, read, sha256, close: () => handle.close() };
}

export function diskFolder(path: string, name = path): Folder {
  return {
    name,
    isLocal: true,
    // Any other failure is reported when the file is opened.
    has: (file) =>
      stat(join(path, file)).then(
        () => true,
        (error: unknown) => codeOf(error) !== "ENOENT",
      ),
    open: (file) => openDiskFile(join(path, file)),
  };
}
