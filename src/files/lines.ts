import { DragomanError } from "../errors.ts";
import { CR, LF, nameOf, readBytes, type Source } from "./bytes.ts";
import { detectEncoding, TextFault } from "./encodings.ts";

export type { Source };

export const MAX_LINE_BYTES = 16 * 2 ** 20;
const SLICE_BYTES = 2 ** 16;

/** Streams the lines of a text file, gzipped or not, in batches: each as soon as its bytes arrive, and none empty. */
export async function* readLines(source: Source): AsyncGenerator<string[]> {
  let delivered = 0;
  try {
    const { chunks, decode } = await detectEncoding(readBytes(source));
    for await (const block of wholeLines(chunks)) {
      const lines = decode(block).split("\n");
      if (block.at(-1) === LF) lines.pop();
      delivered += lines.length;
      yield block.includes(CR) ? lines.map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line)) : lines;
    }
  } catch (error) {
    if (!(error instanceof TextFault)) throw error;
    throw new DragomanError(`${nameOf(source)}, line ${delivered + error.linesAhead + 1}: ${error.message}`);
  }
}

export async function readAllLines(source: Source): Promise<string[]> {
  const batches: string[][] = [];
  for await (const batch of readLines(source)) batches.push(batch);
  return batches.flat();
}

/**
 * Regroups bytes into blocks that end where a line does. CR ends lines only in a file that shows no LF before its end
 * or the line limit: elsewhere a lone CR is part of a sentence, and splitting there would misalign a corpus.
 */
async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let ending: typeof LF | typeof CR | undefined;
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;

  function* accept(slice: Buffer): Generator<Buffer> {
    const bytes = ending === CR ? Buffer.from(slice.toString("latin1").replaceAll("\r", "\n"), "latin1") : slice;
    const end = bytes.lastIndexOf(LF) + 1;
    if (unfinishedBytes + (end > 0 ? bytes.indexOf(LF) : bytes.length) > MAX_LINE_BYTES) {
      if (endsWithCr()) return yield* rereadWithCr(slice);
      throw new TextFault(`the line is longer than ${MAX_LINE_BYTES / 2 ** 20} MiB. Put one sentence on each line.`);
    }
    if (end > 0) {
      ending ??= LF;
      yield Buffer.concat([...unfinished, bytes.subarray(0, end)]);
      [unfinished, unfinishedBytes] = [[], 0];
    }
    unfinished.push(bytes.subarray(end));
    unfinishedBytes += bytes.length - end;
  }

  const endsWithCr = (): boolean => ending === undefined && unfinished.some((slice) => slice.includes(CR));

  function* rereadWithCr(...more: Buffer[]): Generator<Buffer> {
    const slices = [...unfinished, ...more];
    [ending, unfinished, unfinishedBytes] = [CR, [], 0];
    for (const slice of slices) yield* accept(slice);
  }

  for await (const chunk of chunks) {
    // Slices keep batches small, and the limit exact, however large a stream's chunks are.
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) yield* accept(chunk.subarray(at, at + SLICE_BYTES));
  }
  if (endsWithCr()) yield* rereadWithCr();
  if (unfinishedBytes > 0) yield Buffer.concat(unfinished);
}
