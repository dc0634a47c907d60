/** The list of a zip archive's entries, wherever its bytes are kept. It needs nothing from Node. */

import { messageOf } from "../base/errors.ts";
import type { FileEntry } from "./zip-library.ts";

export type { FileEntry };

/** What a zip archive starts with. */
export const ZIP_MAGIC = "PK\x03\x04";
/** The archive's list is read at once, and a damaged one may claim any length. */
const MOST_BYTES_AT_ONCE = 2 ** 26;

/** Its files, without its folders. `read` is asked only for ranges within `size`. */
export async function* zipEntries(
  size: number,
  read: (position: number, count: number) => Promise<Uint8Array>,
): AsyncGenerator<FileEntry> {
  const { ERR_EOCDR_NOT_FOUND, Reader, ZipReader } = await import("./zip-library.ts");
  class Ranges extends Reader<undefined> {
    override size = size;
    override async readUint8Array(position: number, count: number): Promise<Uint8Array> {
      const within = Math.min(count, size - position);
      if (within > MOST_BYTES_AT_ONCE) throw new Error("its list of entries is too long");
      return within > 0 ? read(position, within) : new Uint8Array();
    }
  }
  // No name is a danger, since nothing is unpacked to a disk.
  const options = { useWebWorkers: false, checkCrc32: true, filenameValidation: "tolerant" } as const;
  try {
    for await (const entry of new ZipReader(new Ranges(undefined), options).getEntriesGenerator()) {
      if (!entry.directory) yield entry;
    }
  } catch (error) {
    // The library's codes are its messages. This one is of the record that ends every archive.
    throw messageOf(error) === ERR_EOCDR_NOT_FOUND ? new Error("it is cut off") : error;
  }
}
