/**
 * Where a zip file's entries lie. PyTorch does not compress them, so a tensor can be read in place, where a zip library
 * would extract a copy of its whole storage.
 */
import { type OpenFile, readRange } from "../folder.ts";

export interface Extent {
  readonly position: number;
  readonly size: number;
}

const SIGNATURES = { entry: 0x04034b50, listing: 0x02014b50, end: 0x06054b50 };
const FIXED_BYTES = { entry: 30, listing: 46, end: 22 };
const MOST_COMMENT_BYTES = 0xffff;
const MOST_DIRECTORY_BYTES = 2 ** 24;

async function viewAt(file: OpenFile, position: number, count: number): Promise<DataView> {
  return new DataView((await readRange(file, position, count)).buffer);
}

export async function isZip(file: OpenFile): Promise<boolean> {
  return (await viewAt(file, 0, 4)).getUint32(0, true) === SIGNATURES.entry;
}

/** The central directory, which a record near the end of the file points to. */
async function readDirectory(file: OpenFile): Promise<DataView> {
  if (file.size >= 2 ** 32) throw new Error("it is larger than 4 GB, which only model.safetensors may be");
  const tailBytes = Math.min(file.size, FIXED_BYTES.end + MOST_COMMENT_BYTES);
  const tail = await viewAt(file, file.size - tailBytes, tailBytes);
  for (let at = tailBytes - FIXED_BYTES.end; at >= 0; at--) {
    if (tail.getUint32(at, true) !== SIGNATURES.end) continue;
    const [size, position] = [tail.getUint32(at + 12, true), tail.getUint32(at + 16, true)];
    if (size <= MOST_DIRECTORY_BYTES) return viewAt(file, position, size);
  }
  throw new Error("it is cut off");
}

/** By their names below the archive's one top folder. Each is a function, since finding it takes a read. */
export async function zipEntries(file: OpenFile): Promise<Map<string, () => Promise<Extent>>> {
  const directory = await readDirectory(file);
  const entries = new Map<string, () => Promise<Extent>>();
  for (let at = 0; at < directory.byteLength; ) {
    const nameStart = at + FIXED_BYTES.listing;
    if (nameStart > directory.byteLength || directory.getUint32(at, true) !== SIGNATURES.listing) {
      throw new Error("its list of entries is not that of a zip file");
    }
    const [method, nameBytes, extraBytes, commentBytes] = [10, 28, 30, 32].map((i) =>
      directory.getUint16(at + i, true),
    );
    const [size, start] = [24, 42].map((i) => directory.getUint32(at + i, true));
    const name = new TextDecoder().decode(new Uint8Array(directory.buffer).subarray(nameStart, nameStart + nameBytes));
    entries.set(name.slice(name.indexOf("/") + 1), async () => {
      if (method !== 0) throw new Error("it is compressed, which PyTorch's files never are");
      const header = await viewAt(file, start, FIXED_BYTES.entry);
      const position = start + FIXED_BYTES.entry + header.getUint16(26, true) + header.getUint16(28, true);
      if (header.getUint32(0, true) !== SIGNATURES.entry || position + size > file.size) {
        throw new Error("one of its entries is not where it should be");
      }
      return { position, size };
    });
    at = nameStart + nameBytes + extraBytes + commentBytes;
  }
  return entries;
}
