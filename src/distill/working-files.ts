/** The files that distilling writes for itself: UTF-8, with an item on each line, and never held in memory. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { explained } from "../files/bytes.ts";
import { writeOutput } from "../files/output.ts";

/** In batches. A last line that has no end was cut off, and is left out. */
export async function* linesOf(path: string): AsyncGenerator<string[]> {
  let unfinished = "";
  try {
    for await (const chunk of createReadStream(path, "utf8")) {
      const lines = (unfinished + chunk).split("\n");
      unfinished = lines.pop() as string;
      yield lines;
    }
  } catch (error) {
    throw explained(error, path);
  }
}

export const joinLines = (lines: readonly string[]): string => (lines.length > 0 ? `${lines.join("\n")}\n` : "");

export interface Written {
  readonly lines: number;
  readonly bytes: number;
  readonly sha256: string;
}

/** The file appears only once it is whole. */
export async function writeLines(
  path: string,
  batches: AsyncIterable<readonly string[]> | Iterable<readonly string[]>,
): Promise<Written> {
  const hash = createHash("sha256");
  let [lines, bytes] = [0, 0];
  await writeOutput(path, async (write) => {
    for await (const batch of batches) {
      const contents = Buffer.from(joinLines(batch));
      hash.update(contents);
      lines += batch.length;
      bytes += contents.length;
      await write(contents);
    }
  });
  return { lines, bytes, sha256: hash.digest("hex") };
}

export async function sha256Of(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
      if (signal?.aborted) break;
      hash.update(chunk);
    }
  } catch (error) {
    throw explained(error, path);
  }
  signal?.throwIfAborted();
  return hash.digest("hex");
}
