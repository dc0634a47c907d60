import { type Command, InvalidArgumentError } from "commander";

function language(given: string): string {
  if (given.trim() === "") throw new InvalidArgumentError("Give a language, such as de.");
  return given;
}

export function withLanguageFlags(command: Command): Command {
  return command
    .option("--source <language>", "the language to translate from (default: the model's, or English)", language)
    .option("--target <language>", "the language to translate into, such as fr or pt-BR", language);
}
