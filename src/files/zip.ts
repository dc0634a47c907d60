import { open } from "node:fs/promises";
import zlib from "node:zlib";
import yauzl, { type Entry } from "yauzl";
import { codeOf, DragomanError, messageOf } from "../errors.ts";
import { withoutControls } from "../text/controls.ts";
import { formatNumber } from "../wording.ts";
import { checkExpansion, explained, type Source } from "./bytes.ts";

const MAX_ZIP_ENTRIES = 10_000;

/** Whether a regular file is a zip archive, or is named like one. */
export async function isZip(path: string): Promise<boolean> {
  if (/\.zip$/i.test(path)) return true;
  const file = await open(path).catch((error) => Promise.reject(explained(error, path)));
  try {
    return (await file.read(Buffer.alloc(4), 0, 4, 0)).buffer.toString("latin1") === "PK\x03\x04";
  } finally {
    await file.close();
  }
}

/** The files of an archive, each named like `archive.zip/file`. They are unpacked as they are read, never to disk. */
export async function filesInZip(path: string): Promise<Source[]> {
  const files: Source[] = [];
  try {
    const zip = await yauzl.openPromise(path);
    for await (const entry of zip.eachEntry()) {
      if (zip.entryCount > MAX_ZIP_ENTRIES) {
        throw new DragomanError(
          `${path} holds over ${formatNumber(MAX_ZIP_ENTRIES)} files. Unpack the corpus from it.`,
        );
      }
      if (entry.fileName.endsWith("/")) continue;
      const name = `${path}/${withoutControls(entry.fileName)}`;
      const stream = { [Symbol.asyncIterator]: () => unpack(path, entry, name) };
      files.push({ name, stream, packedBytes: entry.compressedSize });
    }
  } catch (error) {
    throw damaged(error, path);
  }
  return files;
}

async function* unpack(path: string, entry: Entry, name: string): AsyncGenerator<Buffer> {
  if (!entry.canDecodeFileData()) {
    const cause = entry.isEncrypted() ? "has a password" : "is packed by a method other than Deflate";
    throw new DragomanError(`${name} ${cause}. Unpack it first.`);
  }
  // yauzl stops an entry that outgrows the size it states.
  checkExpansion(name, entry.compressedSize, entry.uncompressedSize);
  try {
    const zip = await yauzl.openPromise(path, { autoClose: false });
    // The file stays open until the stream ends.
    const stream = await zip.openReadStreamPromise(entry).finally(() => zip.close());
    let checksum = 0;
    for await (const chunk of stream) {
      checksum = zlib.crc32(chunk, checksum); // yauzl checks no sums
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error("wrong checksum");
  } catch (error) {
    throw damaged(error, path);
  }
}

function damaged(error: unknown, path: string): unknown {
  if (error instanceof DragomanError) return error;
  if (/^E[A-Z]+$/.test(codeOf(error) ?? "")) return explained(error, path);
  const [cause] = withoutControls(messageOf(error)).split(". ");
  return new DragomanError(`${path} is a cut-off or damaged zip archive (${cause}). Download or compress it again.`);
}
