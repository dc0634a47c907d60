import { Command } from "commander";
import { formatNumber } from "../base/wording.ts";
import type { ShortlistOptions } from "../train/shortlist/options.ts";
import { withReadingFlags } from "./corpus-flags.ts";
import { addingUp, modelOption, number, withDeviceFlags } from "./flags.ts";
import { JobProgress } from "./job-progress.ts";
import { withLanguageFlags } from "./language-flags.ts";
import { abortOnSignal } from "./signals.ts";
import { printLines } from "./terminal.ts";

const STAGES = {
  reading: ["Reading", "sentences"],
  translating: ["Translating", "sentences"],
  comparing: ["Comparing embeddings", "subwords"],
} as const;

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

async function run(corpora: string[], { json, ...flags }: ShortlistOptions & { json?: boolean }): Promise<void> {
  const [progress, signal] = [new JobProgress(), abortOnSignal()];
  const { learnShortlist } = await import("../train/shortlist/learn.ts");
  try {
    const result = await learnShortlist({
      ...{ ...flags, corpus: corpora.length > 0 ? corpora : undefined, signal, onNotice: progress.say },
      onProgress: ({ stage, ...done }) => progress.show(STAGES[stage][0], STAGES[stage][1], done),
    });
    const { heldOut, candidates, tokenCoverage, sentenceCoverage } = result;
    const summary =
      `Wrote ${flags.out}. ${formatNumber(heldOut)} held-out sentences have ${formatNumber(candidates)} candidates each. ` +
      `These hold ${percent(tokenCoverage)} of the tokens that the model writes, and all of them in ${percent(sentenceCoverage)} of the sentences.`;
    progress.clear();
    await printLines([json ? JSON.stringify(result) : summary]);
  } catch (error) {
    if (!signal.aborted) throw error;
    progress.say("Stopped. Nothing was written.");
  } finally {
    progress.clear();
  }
}

export function shortlistCommand(): Command {
  const command = new Command("shortlist")
    .description("learn which tokens a sentence's translation may hold, which makes a model faster")
    .argument("[corpus...]", "parallel text, in any format that `train` reads")
    .option("--text <file>", "plain text in the source language, for the model to translate; may be repeated", addingUp)
    .requiredOption("--out <file>", "as shortlist.bin in the model's folder, it is used by default")
    .addOption(modelOption());
  withLanguageFlags(command)
    .option("--pair <source-target>", "both languages, such as en-de")
    .option("--size <n>", "candidates for a sentence of 30 tokens; more lose less (default: 6000)", number)
    .option("--sentences <n>", "most sentences of the plain text to translate (default: 30000)", number)
    .option("--json", "print the result as one object");
  return withDeviceFlags(withReadingFlags(command)).action(run);
}
