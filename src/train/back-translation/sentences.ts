/** Monolingual text, in the parts that are translated and saved one at a time. */
import { DragomanError } from "../../base/errors.ts";
import { plainPair } from "../../corpus/clean.ts";
import type { CleaningOptions, CorpusOptions } from "../../corpus/options.ts";
import { normalPair } from "../../corpus/pair.ts";
import { newJudge } from "../../corpus/rules.ts";
import { readLines } from "../../files/lines.ts";

/** Enough to fill a GPU's batches, and few enough that a stop on a CPU loses little. */
const SENTENCES_IN_A_PART = 2000;

/** Lines are cleaned as a corpus's are, so that no time goes into one that is empty, too long or repeated. */
export async function* sentencesOf(path: string, options: CorpusOptions & CleaningOptions): AsyncGenerator<string[]> {
  const judge = newJudge({ ...options, keepEmpty: false });
  let [part, count]: [string[], number] = [[], 0];
  for await (const lines of readLines(path, options)) {
    for (const line of lines) {
      const pair = plainPair(normalPair(line, line));
      if (judge(pair)) continue;
      part.push(pair[0]);
      if (++count % SENTENCES_IN_A_PART > 0) continue;
      yield part;
      part = [];
    }
  }
  if (count === 0) throw new DragomanError(`${path} has no usable sentence. Give text with one sentence on each line.`);
  if (part.length > 0) yield part;
}
