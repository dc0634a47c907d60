/** What the commands that run a model over a corpus share. */
import type { Command } from "commander";
import { languagesOf } from "../corpus/corpus.ts";
import type { ReadingOptions } from "../corpus/options.ts";
import { languageCalled } from "../languages/labels.ts";
import type { Languages } from "../languages/language.ts";
import { parseLanguages } from "../languages/pair.ts";
import { withReadingFlags } from "./corpus-flags.ts";
import type { ModelFlags } from "./translator-flags.ts";

export interface PairFlags extends ModelFlags, ReadingOptions {
  readonly pair?: string;
}

export const withCorpusArgument = (command: Command): Command =>
  withReadingFlags(command)
    .argument("<corpus>", "a file, a zip, or the stem of two parallel files")
    .option("--pair <source-target>", "the corpus's languages, which also steer a multilingual model");

/** The corpus's languages, where it falls to them to pick the model. */
export async function languagesToPickBy(corpus: string, flags: PairFlags): Promise<Languages | undefined> {
  const { model, pair, format, encoding, columns, delimiter } = flags;
  if (model !== undefined && model !== "auto") return undefined;
  if (pair === undefined) {
    return model && !flags.target ? languagesOf(corpus, { format, encoding, columns, delimiter }) : undefined;
  }
  const languages = parseLanguages(pair);
  return languageCalled(languages.source) && languageCalled(languages.target) ? languages : undefined;
}
