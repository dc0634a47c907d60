/**
 * A corpus as ids on disk. A block starts with 32-bit numbers: its n pairs, the pairs that were too long, the bytes
 * of an id (2 or 4), and where each of its 2n sentences starts and the last one ends. The ids follow.
 */

import { giveWay } from "../../base/pacing.ts";
import type { Pair } from "../../corpus/pair.ts";
import type { BlockFile } from "../../files/block-file.ts";
import { frameOf } from "../../languages/frame.ts";
import type { Example } from "../../model/loss.ts";
import type { SubwordPair } from "../../subwords/subwords.ts";
import type { Examples } from "./batches.ts";
import { idsOf } from "./encode-pair.ts";

const HEAD_NUMBERS = 3;
/** Up to this size the ids stay in memory. A small model on a GPU wants its batches faster than reads could give them. */
const MOST_HELD_BYTES = 64 * 2 ** 20;

const idArray = (idBytes: number): Uint16ArrayConstructor | Uint32ArrayConstructor =>
  idBytes === 2 ? Uint16Array : Uint32Array;

/** Leaves out the pairs that have more than `mostTokens` on either side. */
export function encodeBlock(
  pairs: Iterable<Pair>,
  subwords: SubwordPair,
  mostTokens: number,
  frame = frameOf(subwords),
): Uint8Array {
  const sentences: number[][] = [];
  const starts = [0];
  let tooLong = 0;
  for (const pair of pairs) {
    const [source, target] = idsOf(pair, subwords, frame);
    if (Math.max(source.length, target.length) > mostTokens) tooLong++;
    else sentences.push(source, target);
  }
  for (const [i, { length }] of sentences.entries()) starts.push(starts[i] + length);

  const idBytes = Math.max(subwords.source.size, subwords.target.size) <= 2 ** 16 ? 2 : 4;
  const head = [sentences.length / 2, tooLong, idBytes].concat(starts);
  const buffer = new ArrayBuffer(4 * head.length + idBytes * starts[sentences.length]);
  new Uint32Array(buffer, 0, head.length).set(head);
  const ids = new (idArray(idBytes))(buffer, 4 * head.length);
  for (const [i, sentence] of sentences.entries()) ids.set(sentence, starts[i]);
  return new Uint8Array(buffer);
}

/** Some pairs in a row. */
export interface Span {
  /** The number of pairs before it. */
  readonly first: number;
  readonly count: number;
  readonly targetTokens: number;
}

interface Block extends Span {
  /** Pair i's source starts at starts[2i], and its target at starts[2i + 1]. */
  readonly starts: Uint32Array;
  readonly ids: (from: number, to: number) => ArrayLike<number>;
}

/** It keeps 8 bytes of each pair in memory, and reads the ids when they are asked for. */
export class EncodedCorpus implements Examples {
  length = 0;
  sourceTokens = 0;
  targetTokens = 0;
  /** The pairs that were left out. */
  tooLong = 0;
  private readonly blocks: Block[] = [];

  private constructor(private readonly file: BlockFile) {}

  /** The file must stay open for as long as the corpus is used. */
  static async of(file: BlockFile, signal?: AbortSignal, mostHeldBytes = MOST_HELD_BYTES): Promise<EncodedCorpus> {
    const corpus = new EncodedCorpus(file);
    for (let block = 0; block < file.length; block++) {
      corpus.addBlock(block, file.bytes <= mostHeldBytes);
      await giveWay(signal);
    }
    return corpus;
  }

  at(index: number): Example {
    const { first, starts, ids } = this.blockOf(index);
    const sentence = 2 * (index - first);
    const both = new Int32Array(ids(starts[sentence], starts[sentence + 2]));
    const sourceLength = starts[sentence + 1] - starts[sentence];
    return { source: both.subarray(0, sourceLength), target: both.subarray(sourceLength) };
  }

  /** The pairs from one block up to another. */
  spanOf(from: number, to: number): Span {
    const blocks = this.blocks.slice(from, to);
    const total = (key: keyof Span): number => blocks.reduce((sum, block) => sum + block[key], 0);
    return { first: blocks[0].first, count: total("count"), targetTokens: total("targetTokens") };
  }

  private addBlock(block: number, hold: boolean): void {
    const { file } = this;
    const numbers = (from: number, to: number) => new Uint32Array(file.read(block, 4 * from, 4 * to).buffer);
    const [pairs, tooLong, idBytes] = numbers(0, HEAD_NUMBERS);
    const headEnd = HEAD_NUMBERS + 2 * pairs + 1;
    const starts = numbers(HEAD_NUMBERS, headEnd);
    const read = (from: number, to: number) =>
      new (idArray(idBytes))(file.read(block, 4 * headEnd + idBytes * from, 4 * headEnd + idBytes * to).buffer);
    const held = hold ? read(0, starts[2 * pairs]) : undefined;
    let targetTokens = 0;
    for (let i = 0; i < 2 * pairs; i += 2) targetTokens += starts[i + 2] - starts[i + 1];
    const ids = held ? (from: number, to: number) => held.subarray(from, to) : read;
    this.blocks.push({ first: this.length, count: pairs, targetTokens, starts, ids });
    this.length += pairs;
    this.tooLong += tooLong;
    this.sourceTokens += starts[2 * pairs] - targetTokens;
    this.targetTokens += targetTokens;
  }

  /** The last block that starts at or before the pair, which passes over empty ones. */
  private blockOf(index: number): Block {
    let [low, high] = [0, this.blocks.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (this.blocks[middle].first <= index) low = middle;
      else high = middle;
    }
    return this.blocks[low];
  }
}
