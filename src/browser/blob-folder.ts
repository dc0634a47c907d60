import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Folder, OpenFile } from "../store/folder.ts";

/** A read of a blob is a round trip to another process, so a model's many small tensors are read many at a time. */
const WINDOW_BYTES = 2 ** 23;

const bytesOf = async (blob: Blob): Promise<Uint8Array<ArrayBuffer>> => new Uint8Array(await blob.arrayBuffer());

function openBlob(blob: Blob): OpenFile {
  let window = { start: 0, bytes: new Uint8Array() };
  return {
    size: blob.size,
    async read(bytes, position) {
      if (position < window.start || position + bytes.length > window.start + window.bytes.length) {
        const start = position - (position % WINDOW_BYTES);
        const end = Math.max(start + WINDOW_BYTES, position + bytes.length);
        window = { start, bytes: await bytesOf(blob.slice(start, end)) };
      }
      bytes.set(window.bytes.subarray(position - window.start, position - window.start + bytes.length));
    },
    async sha256(position) {
      const bytes = await bytesOf(blob.slice(position));
      // A page on plain HTTP has no crypto.subtle.
      return bytesToHex(crypto.subtle ? new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)) : sha256(bytes));
    },
    close: async () => {},
  };
}

/** `find` gives undefined for a file that is not there. */
export function blobFolder(name: string, find: (file: string) => Promise<Blob | undefined>): Folder {
  return {
    name,
    has: async (file) => (await find(file)) !== undefined,
    open: async (file) => openBlob((await find(file)) ?? new Blob()),
  };
}
