/** Settings from `--config` and `--set`. */
import { parse } from "yaml";
import { DragomanError, messageOf } from "../errors.ts";
import { readAllLines } from "../files/lines.ts";
import { type Choices, choicesSchema } from "../train/settings.ts";
import { validated } from "../validate.ts";

function parseYaml(text: string, where: string, remedy: string): unknown {
  try {
    return parse(text, { logLevel: "error" });
  } catch (error) {
    const [cause] = messageOf(error).split(/:?\n/);
    throw new DragomanError(`${where} is not valid YAML or JSON: ${cause}. ${remedy}`);
  }
}

/** A file of YAML, or of JSON, which is YAML too. */
export async function readConfig(path: string): Promise<Choices> {
  const text = (await readAllLines(path)).join("\n");
  const value = parseYaml(text, path, 'Write "key: value" on each line, and start a comment with #.');
  return validated(choicesSchema, value ?? {}, path);
}

export function parseAssignment(assignment: string): Choices {
  const where = `--set ${assignment}`;
  const equals = assignment.indexOf("=");
  if (equals < 1) throw new DragomanError(`${where}: write key=value, as in --set dropout=0.2.`);
  const value = parseYaml(assignment.slice(equals + 1), where, "Give a number or a word.");
  return validated(choicesSchema, { [assignment.slice(0, equals).trim()]: value }, where);
}
