/** Settings from `--config`, `--set` and `--rows-from`. */
import { parse } from "yaml";
import { chosenRows, type RowChoice } from "../ablate/rows.ts";
import { DragomanError, messageOf } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { readAllLines } from "../files/lines.ts";
import { type Choices, choicesSchema, explicitSettings } from "../train/recipe/settings.ts";

function parseYaml(text: string, where: string, remedy: string): unknown {
  try {
    return parse(text, { logLevel: "error" });
  } catch (error) {
    const [cause] = messageOf(error).split(/:?\n/);
    throw new DragomanError(`${where} is not valid YAML or JSON: ${cause}. ${remedy}`);
  }
}

/** A file of YAML, or of JSON, which is YAML too. */
async function readYaml(path: string): Promise<unknown> {
  const text = (await readAllLines(path)).join("\n");
  return parseYaml(text, path, 'Write "key: value" on each line, and start a comment with #.');
}

async function readConfig(path: string): Promise<Choices> {
  return validated(choicesSchema, (await readYaml(path)) ?? {}, path);
}

export async function readRows(path: string): Promise<RowChoice> {
  const choice = await readYaml(path);
  chosenRows(choice, path); // so that a fault is reported with the file's name
  return choice as RowChoice;
}

function parseAssignment(assignment: string): Choices {
  const where = `--set ${assignment}`;
  const equals = assignment.indexOf("=");
  if (equals < 1) throw new DragomanError(`${where}: write key=value, as in --set dropout=0.2.`);
  const value = parseYaml(assignment.slice(equals + 1), where, "Give a number or a word.");
  return validated(choicesSchema, { [assignment.slice(0, equals).trim()]: value }, where);
}

export interface ConfigFlags {
  readonly config?: string;
  readonly set?: readonly string[];
}

/** Later ones win: the file, then each --set. */
export async function settingsFrom({ config, set = [] }: ConfigFlags): Promise<Choices> {
  const choices = [config === undefined ? {} : await readConfig(config), ...set.map(parseAssignment)];
  return Object.assign({}, ...choices.map(explicitSettings));
}
