/** What every rank must have been asked for. */
import { createHash } from "node:crypto";
import { VERSION } from "../../base/version.ts";
import type { Corpus, CorpusOptions } from "../../corpus/corpus.ts";
import { locateCorpus, statOf } from "../../corpus/locate.ts";
import { readBytes } from "../../files/bytes.ts";

/** By a name for people. */
export type RequestSummary = Readonly<Record<string, unknown>>;

/** Of the contents, so that hosts may keep the files in different places. */
async function checksumOf(corpora: readonly Corpus[], options: CorpusOptions): Promise<string> {
  const hash = createHash("sha256");
  for (const corpus of corpora) {
    if (typeof corpus !== "string") {
      for (const pair of corpus) hash.update(String(pair));
      continue;
    }
    const files = await locateCorpus(corpus, options);
    for (const source of "file" in files ? [files.file] : files.sides) {
      // A pipe can be read only once, and that is left to the run.
      if (typeof source === "string" && !(await statOf(source))?.isFile()) continue;
      for await (const bytes of readBytes(source)) hash.update(bytes);
    }
  }
  return hash.digest("hex").slice(0, 12);
}

export async function summarizeRequest(
  choices: RequestSummary,
  corpora: readonly Corpus[],
  valid: Corpus | undefined,
  options: CorpusOptions,
): Promise<RequestSummary> {
  return {
    "Dragoman's version": VERSION,
    ...choices,
    ...options,
    "the corpus's checksum": await checksumOf(corpora, options),
    "the validation text's checksum": valid && (await checksumOf([valid], options)),
  };
}
