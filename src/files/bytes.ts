import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { codeOf, DragomanError, messageOf } from "../base/errors.ts";

/**
 * A file's path, or a stream such as standard input with the name that messages call it by. A file in a zip archive
 * also says how many bytes it takes there.
 */
export type Source = string | { name: string; stream: AsyncIterable<Uint8Array>; packedBytes?: number };

export const LF = 0x0a;
export const CR = 0x0d;
const HEAD_BYTES = 1024;
/** Text packs to a third or so, and XML to a tenth. */
const MAX_EXPANSION = 100;
const ANY_EXPANSION_UP_TO_BYTES = 100 * 2 ** 20;

export function nameOf(source: Source): string {
  return typeof source === "string" ? source : source.name;
}

/** The bytes of a source as they arrive, unpacked if they are gzipped. */
export async function* readBytes(source: Source): AsyncGenerator<Buffer> {
  try {
    const { head, chunks } = await peek(open(source));
    // A download that stopped before its second byte has no magic number to go by.
    const gzipped = head.length < 2 ? /\.gz$/i.test(nameOf(source)) : head[0] === 0x1f && head[1] === 0x8b;
    if (!gzipped) return yield* chunks;
    if (head.length < 2) throw damagedGzip(nameOf(source), "unexpected end of file");
    yield* gunzip(chunks, source);
  } catch (error) {
    throw explained(error, nameOf(source));
  }
}

async function* gunzip(chunks: AsyncGenerator<Buffer>, source: Source): AsyncGenerator<Buffer> {
  const bytesInZip = (typeof source === "string" ? undefined : source.packedBytes) ?? Infinity;
  const unpacker = createGunzip({ chunkSize: 1 << 16 });
  const held: Buffer[] = [];
  let unpackedBytes = 0;
  // A failure in either stage is thrown by the iteration, so the callback has nothing to do.
  for await (const chunk of pipeline(chunks, unpacker, () => {})) {
    unpackedBytes += chunk.length;
    const packedBytes = Math.min(unpacker.bytesWritten, bytesInZip);
    checkExpansion(nameOf(source), packedBytes, unpackedBytes);
    // Parsing is far slower than unpacking, so text that may yet be refused waits.
    held.push(chunk);
    if (unpackedBytes <= MAX_EXPANSION * packedBytes) yield* held.splice(0);
  }
  yield* held;
}

/** Refuses a small file that would unpack into hours of work. */
export function checkExpansion(name: string, packedBytes: number, unpackedBytes: number): void {
  if (unpackedBytes <= Math.max(ANY_EXPANSION_UP_TO_BYTES, MAX_EXPANSION * packedBytes)) return;
  throw new DragomanError(
    `${name} unpacks to over ${ANY_EXPANSION_UP_TO_BYTES / 2 ** 20} MiB and over ${MAX_EXPANSION} times its size, ` +
      "which real text does not. If you trust it, unpack it first.",
  );
}

/** Enough of a stream's start to tell its format, and the whole stream again. A typed line is never held back. */
export async function peek(stream: AsyncGenerator<Buffer>): Promise<{ head: Buffer; chunks: AsyncGenerator<Buffer> }> {
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES && (!head.includes(LF) || head.includes(0))) {
    const next = await stream.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield head;
      yield* stream;
    } finally {
      await stream.return(undefined);
    }
  }
  return { head: head.subarray(0, HEAD_BYTES), chunks: chunks() };
}

async function* open(source: Source): AsyncGenerator<Buffer> {
  const stream: AsyncIterable<Uint8Array> = typeof source === "string" ? createReadStream(source) : source.stream;
  for await (const chunk of stream) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
}

function damagedGzip(name: string, cause: string): DragomanError {
  return new DragomanError(`${name} is a cut-off or damaged gzip file (${cause}). Download or compress it again.`);
}

/** A failure of the system or of zlib, in words for a user. */
export function explained(error: unknown, name: string): unknown {
  const code = codeOf(error);
  if (code === undefined || code === "ABORT_ERR") return error;
  if (code.startsWith("Z_")) return damagedGzip(name, messageOf(error));
  switch (code) {
    case "ENOENT":
    case "ENOTDIR":
      return new DragomanError(`${name} does not exist. Check the path.`);
    case "EISDIR":
      return new DragomanError(`${name} is a folder. Name a file inside it.`);
    case "EACCES":
    case "EPERM":
      return new DragomanError(`${name} cannot be read: permission denied. Give yourself read access to it.`);
    default:
      return new DragomanError(`${name} cannot be read (${messageOf(error)}). Check the path and its disk.`);
  }
}
