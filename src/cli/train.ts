import { Command } from "commander";
import { launchIn } from "../collective/launcher.ts";
import { ToldByRankZero } from "../train/ranks/group.ts";
import type { Choices } from "../train/recipe/settings.ts";
import { type TrainOptions, train } from "../train/train.ts";
import { type ConfigFlags, settingsFrom } from "./config.ts";
import { withCorpusFlags } from "./corpus-flags.ts";
import { addingUp, type DeviceFlags, number, withDeviceFlags } from "./flags.ts";
import { trainingDisplay } from "./progress.ts";
import { abortOnSignal } from "./signals.ts";
import { say } from "./terminal.ts";
import { numbers, sayTrained, withCommas, withRecipeFlags } from "./training-flags.ts";

type TrainFlags = DeviceFlags &
  ConfigFlags &
  Choices &
  Pick<
    TrainOptions,
    | "out"
    | "pair"
    | "weights"
    | "temperature"
    | "valid"
    | "monolingual"
    | "reverse"
    | "reverseTopK"
    | "reverseTemperature"
    | "from"
    | "target"
    | "exportFormat"
  >;

async function trainCorpora(corpus: string[], { config, set, ...flags }: TrainFlags): Promise<void> {
  const settings = await settingsFrom({ config, set });
  const signal = abortOnSignal();
  const speaks = !launchIn(process.env)?.rank;
  const { onProgress, onNotice, close } = trainingDisplay();
  try {
    const result = await train({ ...settings, ...flags, corpus, signal, onProgress, onNotice }).finally(close);
    if (speaks) sayTrained(result);
  } catch (error) {
    if (error instanceof ToldByRankZero) process.exitCode = 1;
    else if (error !== signal.reason) throw error;
    else if (speaks) say("Stopped, with every finished step saved. The same command resumes.");
  }
}

export function trainCommand(): Command {
  const command = new Command("train")
    .description("learn subwords and a model from parallel text; the same command again resumes")
    .argument(
      "<corpus...>",
      "files of sentence pairs, or stems of two parallel files (train for train.en and train.de)",
    )
    .requiredOption("--out <folder>", "where the run and its model go")
    .option("--pair <source-target>", "the languages, such as en-de; repeat it for several directions", withCommas)
    .option("--weights <list>", "how often an epoch has each corpus's pairs, such as 1,3 (default: once)", numbers)
    .option("--temperature <n>", "evens out the directions' shares; 1 leaves them by size (default: 5)", number)
    .option("--valid <corpus>", "validation text; may be repeated (default: some of the corpus is held out)", addingUp)
    .option("--monolingual <file>", "sentences in the target language, to back-translate; may be repeated", addingUp)
    .option("--reverse <model>", "the model that back-translates (default: one is first trained on the corpus)")
    .option("--reverse-top-k <n>", "it draws among its n likeliest tokens; 0 for all (default: 10)", number)
    .option("--reverse-temperature <n>", "of its draws; lower is less varied (default: 0.7)", number)
    .option("--from <model>", "fine-tune this model: a folder, or a Hugging Face name")
    .option("--target <language>", "if that model has several target languages, the corpus's");
  return withDeviceFlags(withCorpusFlags(withRecipeFlags(command))).action(trainCorpora);
}
