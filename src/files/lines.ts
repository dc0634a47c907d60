import { DragomanError } from "../base/errors.ts";
import { CR, LF, nameOf, type Source } from "./bytes.ts";
import { openEncoded, type TextOptions } from "./encoding.ts";
import { LineFault, refuseZeros } from "./text-faults.ts";

export type { Source, TextOptions };

export const MAX_LINE_BYTES = 16 * 2 ** 20;
const SLICE_BYTES = 2 ** 16;
const END_OF_TAG = 0x3e;

/** An open text file. Exactly one of its methods must be iterated, because that is what closes it. */
export interface TextFile {
  name: string;
  /** Roughly the first characters, by which to tell the format. */
  start: string;
  /** Whether it starts with a byte-order mark, which is no part of its text. */
  isMarked: boolean;
  /** In batches: each as soon as its bytes arrive, and none empty. */
  lines(): AsyncGenerator<string[]>;
  /** The same, each with the end that it has in the file. */
  linesWithEnds(): AsyncGenerator<string[]>;
  /** In pieces that end where a tag does, since XML may stand on one line of any length. */
  markup(): AsyncGenerator<string>;
}

/** Opens a text file, gzipped or not. `declared` is the encoding that the file states, if XML's way does not. */
export async function openText(source: Source, options: TextOptions = {}, declared?: string): Promise<TextFile> {
  const name = nameOf(source);
  let delivered = 0;
  function fail(error: unknown): never {
    if (!(error instanceof LineFault)) throw error;
    throw new DragomanError(`${name}, line ${delivered + error.linesAhead + 1}: ${error.message}`);
  }
  const { start, isMarked, chunks, decode } = await openEncoded(source, options, declared).catch(fail);
  let endsInCr = false;

  /** Their lines end in LF, whatever the file's do. */
  async function* texts(last: number): AsyncGenerator<string> {
    try {
      let isFirst = true;
      for await (const block of blocksEndingIn(last, chunks, () => (endsInCr = true))) {
        refuseZeros(block);
        const text = await decode(block);
        for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) delivered++;
        const unmarked = isFirst && isMarked ? text.slice(1) : text;
        if (unmarked !== "") yield unmarked;
        isFirst = false;
      }
    } catch (error) {
      fail(error);
    }
  }

  async function* lines(): AsyncGenerator<string[]> {
    for await (const text of texts(LF)) {
      const batch = text.split("\n");
      if (text.endsWith("\n")) batch.pop();
      yield text.includes("\r") ? batch.map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line)) : batch;
    }
  }

  async function* linesWithEnds(): AsyncGenerator<string[]> {
    for await (const text of texts(LF)) {
      yield text.split(/(?<=\n)/).map((line) => (endsInCr ? line.replace("\n", "\r") : line));
    }
  }
  return { name, start, isMarked, lines, linesWithEnds, markup: () => texts(END_OF_TAG) };
}

export async function* readLines(source: Source, options?: TextOptions): AsyncGenerator<string[]> {
  yield* (await openText(source, options)).lines();
}

export async function readAllLines(source: Source, options?: TextOptions): Promise<string[]> {
  const batches: string[][] = [];
  for await (const batch of readLines(source, options)) batches.push(batch);
  return batches.flat();
}

/**
 * Regroups bytes into blocks that end in the byte `last`. CR stands for LF only in a file that shows no LF before its
 * end or the line limit: elsewhere a lone CR is part of a sentence, and splitting there would misalign a corpus.
 */
async function* blocksEndingIn(last: number, chunks: AsyncIterable<Buffer>, onCr: () => void): AsyncGenerator<Buffer> {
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
    onCr();
    for (const slice of slices) yield* accept(slice);
  }

  for await (const chunk of chunks) {
    // Slices keep batches small, and the limit exact, however large a stream's chunks are.
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) yield* accept(chunk.subarray(at, at + SLICE_BYTES));
  }
  if (endsWithCr()) yield* rereadWithCr();
  if (unfinishedBytes > 0) yield Buffer.concat(unfinished);
}
