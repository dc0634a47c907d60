import { open, stat } from "node:fs/promises";
import { PassThrough, Writable } from "node:stream";
import { codeOf, DragomanError, messageOf } from "../base/errors.ts";
import { formatNumber } from "../base/wording.ts";
import { withoutControls } from "../text/controls.ts";
import { checkExpansion, explained, type Source } from "./bytes.ts";
import { type FileEntry, ZIP_MAGIC, zipEntries } from "./zip-entries.ts";

const MAX_ZIP_ENTRIES = 10_000;
const [STORED, DEFLATED] = [0, 8];

/** The file is opened for each range, so that a reader who stops early leaves nothing to close. */
async function readRange(path: string, position: number, count: number): Promise<Buffer> {
  const file = await open(path).catch((error) => Promise.reject(explained(error, path)));
  const { buffer, bytesRead } = await file.read(Buffer.alloc(count), 0, count, position).finally(() => file.close());
  return buffer.subarray(0, bytesRead);
}

/** Whether a regular file is a zip archive, or is named like one. */
export async function isZip(path: string): Promise<boolean> {
  return /\.zip$/i.test(path) || (await readRange(path, 0, ZIP_MAGIC.length)).toString("latin1") === ZIP_MAGIC;
}

/** The files of an archive, each named like `archive.zip/file`. They are unpacked as they are read, never to disk. */
export async function filesInZip(path: string): Promise<Source[]> {
  const files: Source[] = [];
  try {
    for await (const entry of zipEntries((await stat(path)).size, (...range) => readRange(path, ...range))) {
      if (files.length === MAX_ZIP_ENTRIES) {
        throw new DragomanError(
          `${path} holds over ${formatNumber(MAX_ZIP_ENTRIES)} files. Unpack the corpus from it.`,
        );
      }
      // Windows PowerShell writes backslashes.
      const name = `${path}/${withoutControls(entry.filename).replaceAll("\\", "/")}`;
      const stream = { [Symbol.asyncIterator]: () => unpack(path, entry, name) };
      if (!name.endsWith("/")) files.push({ name, stream, packedBytes: entry.compressedSize });
    }
  } catch (error) {
    throw damaged(error, path);
  }
  return files;
}

async function* unpack(path: string, entry: FileEntry, name: string): AsyncGenerator<Uint8Array> {
  if (entry.encrypted || ![STORED, DEFLATED].includes(entry.compressionMethod)) {
    const cause = entry.encrypted ? "has a password" : "is packed by a method other than Deflate";
    throw new DragomanError(`${name} ${cause}. Unpack it first.`);
  }
  // The library stops an entry that outgrows the size it states.
  checkExpansion(name, entry.compressedSize, entry.uncompressedSize);
  const unpacked = new PassThrough();
  // Only the promise tells that all was well, so the stream is ended from here.
  entry.getData(Writable.toWeb(unpacked), { preventClose: true }).then(
    () => unpacked.end(),
    (error) => unpacked.destroy(error),
  );
  try {
    yield* unpacked;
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
