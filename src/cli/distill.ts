import { Command } from "commander";
import { formatDuration } from "../base/wording.ts";
import { distill } from "../distill/distill.ts";
import type { DistillOptions, DistillProgress } from "../distill/options.ts";
import { type ConfigFlags, settingsFrom } from "./config.ts";
import { withCorpusFlags } from "./corpus-flags.ts";
import { addingUp, number, withDeviceFlags } from "./flags.ts";
import { JobProgress } from "./job-progress.ts";
import { trainingDisplay } from "./progress.ts";
import { abortOnSignal } from "./signals.ts";
import { say } from "./terminal.ts";
import { numbers, sayTrained, withCommas, withRecipeFlags } from "./training-flags.ts";

const STAGES = {
  splitting: ["Splitting", "sentences"],
  pairing: ["Making pairs", "translations"],
  shortlist: ["Learning the shortlist", "pairs"],
} as const;

async function run(text: string[], { config, set, ...flags }: DistillOptions & ConfigFlags): Promise<void> {
  const settings = await settingsFrom({ config, set });
  const [signal, line, training] = [abortOnSignal(), new JobProgress(), trainingDisplay()];
  function onProgress(progress: DistillProgress): void {
    if (progress.stage === "training") training.onProgress(progress);
    else if (progress.stage !== "translating")
      line.show(STAGES[progress.stage][0], STAGES[progress.stage][1], progress);
    else line.show(`Translating, ${formatDuration(progress.secondsLeft)} left`, "sentences", progress);
  }
  function onNotice(message: string): void {
    line.clear();
    training.onNotice(message);
  }
  const close = (): void => {
    line.clear();
    training.close();
  };
  try {
    sayTrained(await distill({ ...settings, ...flags, text, signal, onProgress, onNotice }).finally(close));
  } catch (error) {
    if (error !== signal.reason) throw error;
    say("Stopped, with the finished work saved. The same command resumes.");
  }
}

export function distillCommand(): Command {
  const command = new Command("distill")
    .description("train a small, fast student on a teacher's translations of raw text; the same command again resumes")
    .argument("<text...>", "files of text in the source language, plain or gzipped")
    .requiredOption("--teacher <model>", "a model's folder, a Hugging Face name, or auto")
    .requiredOption("--pair <source-target>", "the languages, such as en-de", withCommas)
    .requiredOption("--out <folder>", "where the translations and the student go")
    .option("--sentences <n>", "translate only a seeded sample of this size", number)
    .option("--teacher-minutes <n>", "stop translating after this long", number)
    .option("--part <k/n>", "take only one of n parts of the text, which share no sentence")
    .option("--beam <n>", "the teacher's (default: 2)", number)
    .option("--min-confidence <n>", "drop translations of lower confidence (default: 0.5)", number)
    .option(
      "--variations <share>",
      "of the pairs, also learned with other names, numbers or case (default: 0.2)",
      number,
    )
    .option("--corpus <corpus>", "real pairs to mix in; may be repeated", addingUp)
    .option("--weights <list>", "how often an epoch has each corpus's pairs, such as 1,3 (default: once)", numbers)
    .option("--valid <corpus>", "validation pairs (default: some of the teacher's are held out)", addingUp)
    .option("--shortlist-size <n>", "candidates for a sentence, as in `dragoman shortlist --size`", number)
    .option("--from <model>", "go on from an earlier student, or any other model");
  return withDeviceFlags(withCorpusFlags(withRecipeFlags(command))).action(run);
}
