import { existsSync } from "node:fs";
import { join } from "node:path";
import { Miss } from "./child.ts";

/** The stems of parallel English and German files in the data folder. */
export const CORPORA = {
  commentary: "news-commentary/sample",
  newstest2013: "newstest/en-de/newstest2013",
  newstest2014: "newstest/en-de/newstest2014",
  multi30k: "multi30k/train",
  multi30kTest: "multi30k/test2016",
} as const;

export type CorpusName = keyof typeof CORPORA;

/** Sentences like WMT's, without its test set. */
export const NEWS: readonly CorpusName[] = ["commentary", "newstest2013"];

/** Those of a corpus's two files that are there, relative to the folder. */
export const filesOf = (stem: string, folder: string): string[] =>
  [".en", ".de", ".en.gz", ".de.gz"].map((end) => stem + end).filter((file) => existsSync(join(folder, file)));

export function corpusPath(name: CorpusName, folder: string): string {
  const path = join(folder, CORPORA[name]);
  if (filesOf(CORPORA[name], folder).length < 2) throw new Miss("skipped", `${path}.en or .de is missing; see --data`);
  return path;
}
