import { Command, Option } from "commander";
import { type AblateOptions, ablate } from "../ablate/ablate.ts";
import type { AblationResult } from "../ablate/result.ts";
import { ablationTable } from "./ablate-table.ts";
import { type ConfigFlags, readRows, settingsFrom } from "./config.ts";
import { number } from "./flags.ts";
import { trainingDisplay } from "./progress.ts";
import { abortOnSignal } from "./signals.ts";
import { printLines, say } from "./terminal.ts";
import { trainCommand } from "./train.ts";

interface AblateFlags extends ConfigFlags, Omit<AblateOptions, "corpus"> {
  readonly rowsFrom?: string;
  readonly json?: boolean;
}

async function ablateCorpora(corpus: string[], { config, set, rowsFrom, json, ...flags }: AblateFlags): Promise<void> {
  const settings = await settingsFrom({ config, set });
  const rows = rowsFrom === undefined ? flags.rows : await readRows(rowsFrom);
  const signal = abortOnSignal();
  const { onProgress, onNotice, close } = trainingDisplay();
  let latest: AblationResult | undefined;
  const onResult = (result: AblationResult): void => {
    latest = result;
  };
  try {
    await ablate({ ...settings, ...flags, corpus, rows, signal, onProgress, onNotice, onResult }).finally(close);
  } catch (error) {
    if (error !== signal.reason) throw error;
    say("Stopped, with every finished step and score saved. The same command resumes.");
  }
  if (!latest) return;
  await printLines(json ? [JSON.stringify(latest)] : ablationTable(latest));
  for (const { name, error } of latest.rows) {
    if (!error) continue;
    say(`error: Row ${name}: ${error}`);
    process.exitCode ||= 1;
  }
}

export function ablateCommand(): Command {
  const training = trainCommand();
  const command = new Command("ablate")
    .description("train and score variations of one model, as in the paper's Table 3; the same command again resumes")
    .option("--rows <list>", "groups or rows of Table 3, such as A,C1,E (default: all)", (list) => list.split(","))
    .addOption(new Option("--rows-from <file>", "your own rows: YAML or JSON, with settings by name").conflicts("rows"))
    .option("--seeds <n>", "runs for each row (default: 1)", number)
    .option("--json", "print one object");
  for (const argument of training.registeredArguments) command.addArgument(argument);
  for (const option of training.options) command.addOption(option);
  return command
    .addHelpText(
      "after",
      "\nGroups: A heads, B key size, C depth and widths, D dropout and smoothing, E learned positions.",
    )
    .action(ablateCorpora);
}
