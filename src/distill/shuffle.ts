/**
 * Shuffles and deduplicates more lines than memory holds, by sorting them on a seeded hash. Any start of the result is a
 * fair sample, and two sentences keep their order whatever other text comes with them.
 */
import { appendFile, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { giveWay } from "../base/pacing.ts";
import { keyOf } from "../base/random.ts";
import { writeFailure } from "../files/atomic.ts";
import { hashOf } from "../subwords/string-table.ts";
import { joinLines, linesOf } from "./working-files.ts";

/** In hexadecimal digits. Each level of files on disk goes by two more of them. */
export const KEY_LENGTH = 8;
const DIGITS_A_LEVEL = 2;
const MOST_BYTES_HELD = 16 * 2 ** 20;
/** What a string and its place in a set take beside the characters. */
const BYTES_A_LINE = 48;

export const hashOfText = (text: string): number => hashOf(text, 0, text.length) >>> 0;

/** The sentence after its key. */
export const keyed = (sentence: string, seed: number): string =>
  keyOf(seed, hashOfText(sentence)).toString(16).padStart(KEY_LENGTH, "0") + sentence;

export interface Sorting {
  /** A folder of its own, which it makes if it has to, and removes. */
  readonly scratch: string;
  readonly signal?: AbortSignal;
  readonly mostBytesHeld?: number;
}

/** Each line must start with a key. All are read before the first is given back. */
export async function* sortedDistinct(
  batches: AsyncIterable<readonly string[]>,
  sorting: Sorting,
): AsyncGenerator<string[]> {
  const clear = (): Promise<void> => rm(sorting.scratch, { recursive: true, force: true });
  try {
    await clear();
    yield* sortedFrom(batches, "", sorting);
  } catch (error) {
    throw sorting.signal?.aborted ? error : writeFailure(sorting.scratch, error);
  } finally {
    await clear();
  }
}

/** All these lines start with `prefix`. */
async function* sortedFrom(
  batches: AsyncIterable<readonly string[]>,
  prefix: string,
  sorting: Sorting,
): AsyncGenerator<string[]> {
  const { scratch, signal, mostBytesHeld = MOST_BYTES_HELD } = sorting;
  const [held, onDisk] = [new Set<string>(), new Set<string>()];
  let bytes = 0;

  async function spill(): Promise<void> {
    const groups = new Map<string, string[]>();
    for (const line of held) {
      const name = line.slice(0, prefix.length + DIGITS_A_LEVEL);
      if (!groups.get(name)?.push(line)) groups.set(name, [line]);
    }
    held.clear();
    bytes = 0;
    await mkdir(scratch, { recursive: true });
    for (const [name, lines] of groups) {
      onDisk.add(name);
      await appendFile(join(scratch, name), joinLines(lines));
    }
  }

  for await (const lines of batches) {
    for (const line of lines) if (held.size < held.add(line).size) bytes += line.length + BYTES_A_LINE;
    if (bytes > mostBytesHeld && prefix.length < KEY_LENGTH) await spill();
    await giveWay(signal);
  }
  if (onDisk.size === 0) return yield* inBatches([...held].sort(), signal);
  await spill();
  for (const name of [...onDisk].sort()) {
    yield* sortedFrom(linesOf(join(scratch, name)), name, sorting);
    await rm(join(scratch, name));
  }
}

const LINES_A_BATCH = 1000;

async function* inBatches(lines: readonly string[], signal?: AbortSignal): AsyncGenerator<string[]> {
  for (let at = 0; at < lines.length; at += LINES_A_BATCH) {
    await giveWay(signal);
    yield lines.slice(at, at + LINES_A_BATCH);
  }
}
