/** The two passes over a training text. Neither result depends on the number of threads. */

import { giveWay } from "../../base/pacing.ts";
import type { BlockFile } from "../../files/block-file.ts";
import type { SubwordFiles } from "../../subwords/files.ts";
import { WordCounts } from "../../subwords/word-counts.ts";
import type { Part } from "./parts.ts";
import type { TrainingText } from "./text.ts";
import { ThreadPool } from "./thread-pool.ts";

/** A thread is started only for this much text, which takes longer than starting it does. */
const BYTES_PER_THREAD = 4 * 2 ** 20;
/** Subwords are learned from this much text at most, spread evenly over the corpus. More would change few of them. */
const MOST_COUNTED_BYTES = 2 ** 30;
/** Of different words. A learner takes about 30 bytes for each. */
const MOST_WORD_CHARACTERS = 2 ** 24;

export interface PassOptions {
  /** At most. */
  readonly threads: number;
  readonly signal?: AbortSignal;
}

async function withThreads<Result>(
  { bytes }: TrainingText,
  { threads, signal }: PassOptions,
  work: (pool: ThreadPool) => Promise<Result>,
): Promise<Result> {
  const pool = new ThreadPool(Math.min(threads, Math.floor(bytes / BYTES_PER_THREAD)), signal);
  return work(pool).finally(() => pool.stop());
}

export async function countWords(text: TrainingText, options: PassOptions): Promise<WordCounts> {
  const blocks = Math.ceil(text.blocks * Math.min(1, MOST_COUNTED_BYTES / text.bytes));
  const blockOf = (job: number) => text.block(Math.floor((job * text.blocks) / blocks));
  const words = new WordCounts();
  await withThreads(text, options, async (pool) => {
    for await (const _ of pool.results(blocks, (thread, job) => thread.do("count", blockOf(job))));
    const gathered = pool.threads.map(async (thread) => {
      for (let part = await thread.do("nextWords"); part; part = await thread.do("nextWords")) {
        words.addPacked(part);
        await giveWay(options.signal);
      }
    });
    await Promise.all(gathered);
  });
  return words.thinned(MOST_WORD_CHARACTERS, options.signal);
}

/** Appends the blocks of an `EncodedCorpus` to `ids`. */
export function encodeText(
  text: TrainingText,
  { files, parts, mostTokens }: { files: SubwordFiles; parts: readonly Part[]; mostTokens: number },
  ids: BlockFile,
  options: PassOptions,
): Promise<void> {
  return withThreads(text, options, async (pool) => {
    await Promise.all(pool.threads.map((thread) => thread.do("useSubwords", files)));
    for (const { blocks, frame, isTurned } of parts) {
      const encoded = pool.results(blocks[1] - blocks[0], (thread, job) =>
        thread.do("encode", text.block(blocks[0] + job), mostTokens, frame, isTurned),
      );
      for await (const block of encoded) ids.append(block);
    }
  });
}
