import { resolve } from "node:path";
import { DragomanError } from "../errors.ts";
import { withoutControls } from "../text/controls.ts";
import { type Corpus, corpusName, type Languages, languagesOf, type Pair, readPairs } from "./corpus.ts";
import { locateCorpus } from "./locate.ts";

export interface CleanPairs {
  pairs: Pair[];
  /** How many pairs were dropped, by reason. */
  dropped: { empty: number };
}

/** Reads corpora one after another into memory, keeping the pairs that a model can learn from. */
export async function readCleanPairs(
  corpora: readonly Corpus[],
  languages: Languages | undefined,
  signal?: AbortSignal,
): Promise<CleanPairs> {
  if (corpora.length === 0) throw new DragomanError("No corpus was given. Name at least one.");
  const clean: CleanPairs = { pairs: [], dropped: { empty: 0 } };
  let direction = languages;
  const read = new Set<string>();
  for (const corpus of corpora) {
    // The first header sets the direction, so that a later file with its columns swapped is turned round.
    direction ??= await languagesOf(corpus);
    // `train.en train.de`, as a shell makes of `train.*`, names one corpus twice.
    const files = typeof corpus === "string" ? await locateCorpus(corpus, direction) : undefined;
    if (files?.format === "parallel") {
      if (read.has(resolve(files.source))) continue;
      read.add(resolve(files.source));
    }
    const keptBefore = clean.pairs.length;
    for await (const batch of readPairs(corpus, direction)) {
      signal?.throwIfAborted();
      for (const pair of batch) {
        const [source, target] = [withoutControls(pair[0]), withoutControls(pair[1])];
        if (source === "" || target === "") clean.dropped.empty++;
        else clean.pairs.push([source, target]);
      }
    }
    if (clean.pairs.length === keptBefore) {
      throw new DragomanError(
        `${corpusName(corpus)} has no usable pair: each has an empty side. ` +
          "Check that it holds both the sentences and their translations.",
      );
    }
  }
  return clean;
}
