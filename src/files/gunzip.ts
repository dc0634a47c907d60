/** For files that are read whole, in a browser too. */

/** Weights hardly pack at all, and lists of ids to a third or so. */
const MOST_EXPANSION = 30;
const ANY_EXPANSION_UP_TO_BYTES = 2 ** 25;

export const isGzipped = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** The bytes unpacked, or as they are if they are not gzipped. A plain Error says how they are damaged. */
export async function gunzipped(bytes: Uint8Array, mostBytes: number): Promise<Uint8Array> {
  if (!isGzipped(bytes)) return bytes;
  const most = Math.min(mostBytes, Math.max(ANY_EXPANSION_UP_TO_BYTES, MOST_EXPANSION * bytes.length));
  const stream = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream().pipeThrough(new DecompressionStream("gzip"));
  const reader = stream.getReader();
  const read = (): ReturnType<typeof reader.read> =>
    reader.read().catch((cause: unknown) => {
      throw new Error("it is a cut-off or corrupt gzip file", { cause });
    });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let next = await read(); !next.done; next = await read()) {
    size += next.value.length;
    if (size > most) {
      await reader.cancel();
      throw new Error(`it unpacks to over the limit of ${Math.floor(most / 2 ** 20)} MB for a file of its size`);
    }
    chunks.push(next.value);
  }
  const whole = new Uint8Array(size);
  for (const chunk of chunks.reverse()) {
    size -= chunk.length;
    whole.set(chunk, size);
  }
  return whole;
}
