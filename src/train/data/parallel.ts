/** The two passes over a training text. Neither result depends on the number of threads. */
import type { Frame } from "../../languages/frame.ts";
import { giveWay } from "../../pacing.ts";
import type { SubwordFiles } from "../../subwords/files.ts";
import { WordCounts } from "../../subwords/word-counts.ts";
import type { BlockFile } from "./block-file.ts";
import { Crew } from "./crew.ts";
import type { TrainingText } from "./text.ts";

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

async function withCrew<Result>(
  { bytes }: TrainingText,
  { threads, signal }: PassOptions,
  work: (crew: Crew) => Promise<Result>,
): Promise<Result> {
  const crew = new Crew(Math.min(threads, Math.floor(bytes / BYTES_PER_THREAD)), signal);
  return work(crew).finally(() => crew.stop());
}

export async function countWords(text: TrainingText, options: PassOptions): Promise<WordCounts> {
  const blocks = Math.ceil(text.blocks * Math.min(1, MOST_COUNTED_BYTES / text.bytes));
  const blockOf = (job: number) => text.block(Math.floor((job * text.blocks) / blocks));
  const words = new WordCounts();
  await withCrew(text, options, async (crew) => {
    for await (const _ of crew.results(blocks, (member, job) => member.do("count", blockOf(job))));
    const gathered = crew.members.map(async (member) => {
      for (let part = await member.do("nextWords"); part; part = await member.do("nextWords")) {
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
  { files, frame, mostTokens }: { files: SubwordFiles; frame?: Frame; mostTokens: number },
  ids: BlockFile,
  options: PassOptions,
): Promise<void> {
  return withCrew(text, options, async (crew) => {
    await Promise.all(crew.members.map((member) => member.do("useSubwords", files)));
    const blocks = crew.results(text.blocks, (member, job) => member.do("encode", text.block(job), mostTokens, frame));
    for await (const block of blocks) ids.append(block);
  });
}
