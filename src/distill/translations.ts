/**
 * All that the teacher has ever translated for a folder, in a file that only grows. A sentence is found there by its
 * words, so whichever text or sample it comes from, it is translated once.
 */
import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { isRecord } from "../base/arguments.ts";
import { writeFailure } from "../files/atomic.ts";
import { LF } from "../files/bytes.ts";
import type { Warning } from "../text/translation.ts";
import type { Job } from "./job.ts";
import { KEY_LENGTH, keyed, sortedDistinct } from "./shuffle.ts";
import { joinLines, linesOf } from "./working-files.ts";

export interface Taught {
  readonly source: string;
  readonly target: string;
  readonly confidence: number;
  readonly warnings?: readonly Warning["kind"][];
}

/** Returns once they are on the disk. One call at a time. */
export async function appendTranslations(path: string, translations: readonly Taught[]): Promise<void> {
  try {
    const file = await open(path, "a+");
    try {
      const { size } = await file.stat();
      // A kill or a full disk may have left half a line.
      const isCutOff = size > 0 && (await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer[0] !== LF;
      await file.appendFile((isCutOff ? "\n" : "") + joinLines(translations.map((each) => JSON.stringify(each))));
      await file.sync();
    } finally {
      await file.close();
    }
  } catch (error) {
    throw writeFailure(path, error);
  }
}

/** A damaged line gives nothing, so its sentence is translated again. */
function parsed(line: string): Taught | undefined {
  try {
    const record: unknown = JSON.parse(line);
    if (!isRecord(record) || !Array.isArray(record.warnings ?? [])) return undefined;
    const isWhole = typeof record.source === "string" && typeof record.target === "string";
    return isWhole && typeof record.confidence === "number" ? (record as unknown as Taught) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The first `size` sentences, in their order: each as its translation if there is one, or else as it stands.
 * Sorting the two files together brings each sentence to the line before its translation.
 */
export async function* readSample(job: Job, size: number): AsyncGenerator<(Taught | string)[]> {
  const { files, seed } = job;
  async function* both(): AsyncGenerator<string[]> {
    let left = size;
    for await (const lines of linesOf(files.sentences)) {
      yield lines.slice(0, left).map((sentence) => `${keyed(sentence, seed)}\t`);
      left -= lines.length;
      if (left <= 0) break;
    }
    if (!existsSync(files.translations)) return;
    for await (const lines of linesOf(files.translations)) {
      yield lines.flatMap((line) => {
        const taught = parsed(line);
        return taught ? `${keyed(taught.source, seed)}\t${line}` : [];
      });
    }
  }

  let waiting: string | undefined;
  const untranslated = (): string[] => (waiting === undefined ? [] : [waiting.slice(KEY_LENGTH, -1)]);
  for await (const lines of sortedDistinct(both(), { scratch: files.scratch, signal: job.options.signal })) {
    const batch: (Taught | string)[] = [];
    for (const line of lines) {
      if (waiting !== undefined && line.startsWith(waiting)) batch.push(JSON.parse(line.slice(waiting.length)));
      else batch.push(...untranslated());
      waiting = line.indexOf("\t") === line.length - 1 ? line : undefined;
    }
    yield batch;
  }
  yield untranslated();
}
