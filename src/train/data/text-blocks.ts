/** Cleaned text in blocks, which threads can work on apart. Cleaning has left no tab or line end in a sentence. */
import type { Pair } from "../../corpus/pair.ts";

/** In characters: about a hundredth of a second's work. */
const BLOCK_LENGTH = 2 ** 18;
const LINE_END = 0x0a;

export interface TextBlock {
  /** UTF-8 lines of a source, a tab and a target. */
  readonly bytes: Uint8Array;
  /** The lines that are not for training, counted from 0 and in order. */
  readonly heldOut: readonly number[];
}

/** Gathers pairs into blocks. */
export class BlockWriter {
  pairs = 0;
  /** The number of pairs up to the end of each block. */
  readonly ends: number[] = [];
  private lines = "";

  constructor(private readonly write: (bytes: Uint8Array) => void) {}

  add([source, target]: Pair): void {
    this.lines += `${source}\t${target}\n`;
    this.pairs++;
    if (this.lines.length >= BLOCK_LENGTH) this.flush();
  }

  flush(): void {
    if (this.lines === "") return;
    this.write(Buffer.from(this.lines));
    this.ends.push(this.pairs);
    this.lines = "";
  }
}

/** The block without its held-out lines. */
export function trainingBytes({ bytes, heldOut }: TextBlock): Buffer {
  const all = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (heldOut.length === 0) return all;
  const parts: Buffer[] = [];
  let [kept, start, line] = [0, 0, 0];
  for (const held of heldOut) {
    for (; line < held; line++) start = all.indexOf(LINE_END, start) + 1;
    parts.push(all.subarray(kept, start));
    kept = all.indexOf(LINE_END, start) + 1;
  }
  return Buffer.concat([...parts, all.subarray(kept)]);
}

export function* pairsOf(block: TextBlock): Generator<Pair> {
  const text = trainingBytes(block).toString();
  for (let start = 0; start < text.length; ) {
    const tab = text.indexOf("\t", start);
    const end = text.indexOf("\n", tab);
    yield [text.slice(start, tab), text.slice(tab + 1, end)];
    start = end + 1;
  }
}
