import { Command, Option } from "commander";
import { counted, formatDuration } from "../base/wording.ts";
import { launchIn } from "../collective/launcher.ts";
import { EXPORT_FORMATS } from "../store/export.ts";
import { ToldByRankZero } from "../train/ranks/group.ts";
import { type Choices, PRESET_NAMES } from "../train/recipe/settings.ts";
import { type TrainOptions, train } from "../train/train.ts";
import { type ConfigFlags, settingsFrom } from "./config.ts";
import { withCorpusFlags } from "./corpus-flags.ts";
import { addingUp, type DeviceFlags, number, withDeviceFlags } from "./flags.ts";
import { trainingDisplay } from "./progress.ts";
import { abortOnSignal } from "./signals.ts";
import { say } from "./terminal.ts";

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
    if (!speaks) return;
    const { steps, targetTokens, seconds, model } = result;
    say(`Trained ${counted(steps, "step")} on ${counted(targetTokens, "target token")} in ${formatDuration(seconds)}.`);
    say(`Translate with: dragoman translate --model ${shellWord(model)}`);
  } catch (error) {
    if (error instanceof ToldByRankZero) process.exitCode = 1;
    else if (error !== signal.reason) throw error;
    else if (speaks) say("Stopped, with every finished step saved. The same command resumes.");
  }
}

const withCommas = (value: string, earlier?: string): string => (earlier === undefined ? value : `${earlier},${value}`);
const numbers = (list: string, earlier: readonly number[] = []): number[] => [
  ...earlier,
  ...list.split(",").map(number),
];

/** Quoted so that it can be pasted. */
function shellWord(text: string): string {
  if (process.platform === "win32") return /^[\w./\\:-]+$/.test(text) ? text : `"${text}"`;
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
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
    .option("--from <model>", "fine-tune this model: a folder, or a Hugging Face name")
    .option("--target <language>", "if that model has several target languages, the corpus's")
    .addOption(new Option("--preset <name>", "the model's size and recipe").choices(PRESET_NAMES))
    .addOption(
      new Option("--export-format <name>", "refuse now what this export would refuse later").choices(EXPORT_FORMATS),
    )
    .option("--steps <n>", "stop after this many updates", number)
    .option("--minutes <n>", "stop after this long", number)
    .option("--batch-tokens <n>", "target tokens for each update", number)
    .option("--vocab-size <n>", "number of subwords", number)
    .option("--seed <n>", "for the first weights, the batches and dropout (default: 1)", number)
    .option("--checkpoint-every <steps>", "steps between checkpoints", number)
    .option("--config <file>", "settings in YAML or JSON")
    .option("--set <key=value>", "one setting; may be repeated", (one: string, all: string[] = []) => [...all, one])
    .addHelpText("after", "\nWhat is not given is picked to suit the corpus, the device and the budget.");
  return withDeviceFlags(withCorpusFlags(command)).action(trainCorpora);
}
