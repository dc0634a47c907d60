/** What the commands that train a model share. */
import { type Command, Option } from "commander";
import { counted, formatDuration } from "../base/wording.ts";
import { EXPORT_FORMATS } from "../store/export.ts";
import { PRESET_NAMES } from "../train/recipe/settings.ts";
import type { TrainResult } from "../train/train.ts";
import { addingUp, number } from "./flags.ts";
import { say } from "./terminal.ts";

export const withCommas = (value: string, earlier?: string): string =>
  earlier === undefined ? value : `${earlier},${value}`;
export const numbers = (list: string, earlier: readonly number[] = []): number[] => [
  ...earlier,
  ...list.split(",").map(number),
];

/** Quoted so that it can be pasted. */
function shellWord(text: string): string {
  if (process.platform === "win32") return /^[\w./\\:-]+$/.test(text) ? text : `"${text}"`;
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function sayTrained({ steps, targetTokens, seconds, model }: TrainResult): void {
  say(`Trained ${counted(steps, "step")} on ${counted(targetTokens, "target token")} in ${formatDuration(seconds)}.`);
  say(`Translate with: dragoman translate --model ${shellWord(model)}`);
}

export function withRecipeFlags(command: Command): Command {
  return command
    .addOption(new Option("--preset <name>", "the model's size and recipe").choices(PRESET_NAMES))
    .addOption(
      new Option("--export-format <name>", "refuse now what this export would refuse later").choices(EXPORT_FORMATS),
    )
    .option("--steps <n>", "stop after this many updates", number)
    .option("--minutes <n>", "stop training after this long", number)
    .option("--batch-tokens <n>", "target tokens for each update", number)
    .option("--vocab-size <n>", "number of subwords", number)
    .option("--seed <n>", "for the first weights, the batches and dropout (default: 1)", number)
    .option("--checkpoint-every <steps>", "steps between checkpoints", number)
    .option("--config <file>", "settings in YAML or JSON")
    .option("--set <key=value>", "one setting; may be repeated", addingUp)
    .addHelpText("after", "\nWhat is not given is picked to suit the corpus, the device and the budget.");
}
