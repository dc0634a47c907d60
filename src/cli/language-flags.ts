import { type Command, InvalidArgumentError, Option } from "commander";

function language(given: string): string {
  if (given.trim() === "") throw new InvalidArgumentError("Give a language, such as de.");
  return given;
}

const oneTarget = (): Option =>
  new Option("--target <language>", "the language to translate into, such as fr or pt-BR").argParser(language);

export function withLanguageFlags(command: Command, target = oneTarget()): Command {
  return command
    .option("--source <language>", "the language to translate from (default: the model's, or English)", language)
    .addOption(target);
}
