/** Cleaned text in blocks, which threads can work on apart. Cleaning has left no tab or line end in a sentence. */
import type { Pair } from "../../corpus/pair.ts";

/** In characters: about a hundredth of a second's work. */
const BLOCK_LENGTH = 2 ** 18;

export interface TextBlock {
  /** UTF-8 lines of a source, a tab and a target. */
  readonly bytes: Uint8Array;
  /** The lines that are not for training, counted from 0. */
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

export function* pairsOf({ bytes, heldOut }: TextBlock): Generator<Pair> {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  const skipped = new Set(heldOut);
  for (let start = 0, line = 0; start < text.length; line++) {
    const tab = text.indexOf("\t", start);
    const end = text.indexOf("\n", tab);
    if (!skipped.has(line)) yield [text.slice(start, tab), text.slice(tab + 1, end)];
    start = end + 1;
  }
}
