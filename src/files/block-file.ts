import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DragomanError } from "../base/errors.ts";
import { UNFINISHED, writeFailure } from "./atomic.ts";

const PREFIX_BYTES = 4;

/** A list of byte strings on disk, each after its length. Only their places are in memory, so it may be of any size. */
export class BlockFile {
  /** Block i, with its prefix, lies from starts[i] to starts[i + 1]. */
  private readonly starts = [0];
  private isOpen = true;

  private constructor(
    private readonly descriptor: number,
    /** For messages. */
    private readonly name: string,
  ) {}

  static create(path: string): BlockFile {
    return new BlockFile(openSync(path, "wx+", 0o600), path);
  }

  /** A file on the folder's disk that has no name, so that even a killed process leaves nothing behind. */
  static scratch(folder: string): BlockFile {
    const path = join(folder, randomUUID() + UNFINISHED);
    try {
      const file = new BlockFile(openSync(path, "wx+", 0o600), `A working copy of the corpus in ${folder}`);
      rmSync(path);
      return file;
    } catch (error) {
      throw writeFailure(folder, error);
    }
  }

  /** For reading. A block that is cut off is left out. */
  static open(path: string): BlockFile {
    const file = new BlockFile(openSync(path, "r"), path);
    try {
      const { size } = fstatSync(file.descriptor);
      while (file.bytes + PREFIX_BYTES <= size) {
        const length = new DataView(file.readAt(file.bytes, PREFIX_BYTES).buffer).getUint32(0, true);
        const end = file.bytes + PREFIX_BYTES + length;
        if (length === 0 || end > size) break; // a crash can leave a file full of zeros
        file.starts.push(end);
      }
      return file;
    } catch (error) {
      file.close();
      throw error;
    }
  }

  /** The number of blocks. */
  get length(): number {
    return this.starts.length - 1;
  }

  get bytes(): number {
    return this.starts[this.length];
  }

  /** The block must not be empty. */
  append(block: Uint8Array): void {
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32LE(block.length);
    try {
      for (const bytes of [prefix, block]) writeFileSync(this.descriptor, bytes);
    } catch (error) {
      throw writeFailure(this.name, error);
    }
    this.starts.push(this.bytes + PREFIX_BYTES + block.length);
  }

  /** A block, or its bytes from `from` up to `to`, in a buffer of their own. */
  read(
    block: number,
    from = 0,
    to = this.starts[block + 1] - this.starts[block] - PREFIX_BYTES,
  ): Uint8Array<ArrayBuffer> {
    return this.readAt(this.starts[block] + PREFIX_BYTES + from, to - from);
  }

  /** Leaves the last block out of the list, though not out of the file. */
  pop(): Uint8Array {
    const last = this.read(this.length - 1);
    this.starts.pop();
    return last;
  }

  close(): void {
    if (this.isOpen) closeSync(this.descriptor);
    this.isOpen = false;
  }

  private readAt(position: number, count: number): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(count);
    for (let filled = 0; filled < count; ) {
      const read = readSync(this.descriptor, bytes, filled, count - filled, position + filled);
      if (read === 0) throw new DragomanError(`${this.name} was cut off while in use. Run the same command again.`);
      filled += read;
    }
    return bytes;
  }
}
