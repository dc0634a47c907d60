import { turnedPair } from "../../corpus/pair.ts";
import type { Frame } from "../../languages/frame.ts";
import { openSubwords, type SubwordFiles } from "../../subwords/files.ts";
import type { SubwordPair } from "../../subwords/subwords.ts";
import type { PackedWords } from "../../subwords/word-counts.ts";
import { encodeBlock } from "./encoded-corpus.ts";
import { pairsOf, type TextBlock, trainingBytes } from "./text-blocks.ts";
import { WordCounter } from "./word-counter.ts";

/** What one thread does with its share of the text. Arguments and results are plain data. */
export class Jobs {
  private readonly words = new WordCounter();
  private readonly packed = this.words.packed();
  private subwords?: SubwordPair;

  count(block: TextBlock): void {
    this.words.add(trainingBytes(block));
  }

  /** After all counting: the next part of the counts, if there is one. */
  nextWords(): PackedWords | undefined {
    return this.packed.next().value;
  }

  useSubwords(files: SubwordFiles): void {
    this.subwords = openSubwords(files, ".");
  }

  encode(block: TextBlock, mostTokens: number, frame?: Frame, isTurned = false): Uint8Array {
    if (!this.subwords) throw new Error("encode was called before useSubwords");
    const pairs = isTurned ? Array.from(pairsOf(block), turnedPair) : pairsOf(block);
    return encodeBlock(pairs, this.subwords, mostTokens, frame);
  }
}

export type JobName = keyof Jobs;

export function runJob(jobs: Jobs, name: JobName, args: readonly unknown[]): unknown {
  return Reflect.apply(jobs[name], jobs, args);
}
