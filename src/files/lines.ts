import { DragomanError } from "../errors.ts";
import { CR, LF, nameOf, readBytes, type Source } from "./bytes.ts";
import { detectEncoding } from "./encodings.ts";
import { LineFault } from "./line-decoder.ts";

export type { Source };

export const MAX_LINE_BYTES = 16 * 2 ** 20;
const SLICE_BYTES = 2 ** 16;
const END_OF_TAG = 0x3e;

/** An open text file. Exactly one of its methods must be iterated, because that is what closes it. */
export interface TextFile {
  name: string;
  /** Roughly the first characters, by which to tell the format. */
  start: string;
  /** In batches: each as soon as its bytes arrive, and none empty. */
  lines(): AsyncGenerator<string[]>;
  /** In pieces that end where a tag does, since XML may stand on one line of any length. */
  markup(): AsyncGenerator<string>;
}

/** Opens a text file, gzipped or not. `encoding` is the one to take if the file is not Unicode. */
export async function openText(source: Source, encoding?: string): Promise<TextFile> {
  const name = nameOf(source);
  let delivered = 0;
  function fail(error: unknown): never {
    if (!(error instanceof LineFault)) throw error;
    throw new DragomanError(`${name}, line ${delivered + error.linesAhead + 1}: ${error.message}`);
  }
  const { start, chunks, decode } = await detectEncoding(readBytes(source), encoding).catch(fail);

  async function* lines(): AsyncGenerator<string[]> {
    try {
      for await (const block of blocksEndingIn(LF, chunks)) {
        const batch = decode(block).split("\n");
        if (block.at(-1) === LF) batch.pop();
        delivered += batch.length;
        yield block.includes(CR) ? batch.map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line)) : batch;
      }
    } catch (error) {
      fail(error);
    }
  }

  async function* markup(): AsyncGenerator<string> {
    try {
      for await (const block of blocksEndingIn(END_OF_TAG, chunks)) {
        const text = decode(block);
        for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) delivered++;
        yield text;
      }
    } catch (error) {
      fail(error);
    }
  }
  return { name, start, lines, markup };
}

export async function* readLines(source: Source, encoding?: string): AsyncGenerator<string[]> {
  yield* (await openText(source, encoding)).lines();
}

export async function readAllLines(source: Source, encoding?: string): Promise<string[]> {
  const batches: string[][] = [];
  for await (const batch of readLines(source, encoding)) batches.push(batch);
  return batches.flat();
}

/**
 * Regroups bytes into blocks that end in the byte `last`. CR stands for LF only in a file that shows no LF before its
 * end or the line limit: elsewhere a lone CR is part of a sentence, and splitting there would misalign a corpus.
 */
async function* blocksEndingIn(last: number, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let ending = last === LF ? undefined : last;
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;

  function* accept(slice: Buffer): Generator<Buffer> {
    const bytes = ending === CR ? Buffer.from(slice.toString("latin1").replaceAll("\r", "\n"), "latin1") : slice;
    const end = bytes.lastIndexOf(last) + 1;
    if (unfinishedBytes + (end > 0 ? bytes.indexOf(last) : bytes.length) > MAX_LINE_BYTES) {
      if (endsWithCr()) return yield* rereadWithCr(slice);
      const [whole, part] =
        last === LF ? ["the line", "on each line"] : ["the text up to the next tag", "in each element"];
      throw new LineFault(`${whole} is longer than ${MAX_LINE_BYTES / 2 ** 20} MiB. Put one sentence ${part}.`);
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
