/** What every rank must have been asked for. */
import { createHash } from "node:crypto";
import { VERSION } from "../../base/version.ts";
import { type Corpus, type CorpusOptions, corporaOf, type Languages } from "../../corpus/corpus.ts";
import { locateCorpus, statOf } from "../../corpus/locate.ts";
import { readBytes, type Source } from "../../files/bytes.ts";
import { pairFlag } from "../../languages/pair.ts";
import { couplesIn, couplesOf } from "../data/couples.ts";
import type { TrainRequest } from "../options.ts";

/** By a name for people. */
export type RequestSummary = Readonly<Record<string, unknown>>;

/** Parallel files are found by their languages, and need not hold every couple. */
async function filesOf(corpus: string, options: CorpusOptions, couples: readonly Languages[]): Promise<Source[]> {
  const held = couples.length > 1 ? ((await couplesIn(corpus, couples, options)) ?? [0]) : [0];
  const found = await Promise.all(
    held.map((couple) => locateCorpus(corpus, { ...options, languages: couples[couple] })),
  );
  return found.flatMap((files) => ("file" in files ? [files.file] : files.sides));
}

/** Of the contents, so that hosts may keep the files in different places. */
async function checksumOf(
  corpora: readonly Corpus[],
  options: CorpusOptions,
  couples: readonly Languages[],
): Promise<string> {
  const hash = createHash("sha256");
  for (const corpus of corpora) {
    if (typeof corpus !== "string") {
      for (const pair of corpus) hash.update(String(pair));
      continue;
    }
    for (const source of await filesOf(corpus, options, couples)) {
      // A pipe can be read only once, and that is left to the run.
      if (typeof source === "string" && !(await statOf(source))?.isFile()) continue;
      for await (const bytes of readBytes(source)) hash.update(bytes);
    }
  }
  return hash.digest("hex").slice(0, 12);
}

export async function summarizeRequest(request: TrainRequest, precision?: string): Promise<RequestSummary> {
  const { explicit, folder, from, target, corpora, valid, corpusOptions, directions, weights, temperature } = request;
  const checksum = (texts: readonly Corpus[]): Promise<string> =>
    checksumOf(texts, corpusOptions, couplesOf(directions));
  return {
    "Dragoman's version": VERSION,
    ...{ ...explicit, out: folder, from, target, precision },
    ...{ ...corpusOptions, pair: directions.map(pairFlag).join() || undefined, weights, temperature },
    ...{ "monolingual texts": request.monolingual.length, reverse: request.reverse },
    ...{ reverseTopK: request.reverseTopK, reverseTemperature: request.reverseTemperature },
    "the corpus's checksum": await checksum(corpora),
    "the validation text's checksum": valid && (await checksum(corporaOf(valid))),
  };
}
