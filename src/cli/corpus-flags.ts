import { type Command, Option } from "commander";
import { FORMATS } from "../corpus/options.ts";
import { encodingOption, number } from "./flags.ts";

/** The flags of `ReadingOptions`. */
export function withReadingFlags(command: Command): Command {
  return command
    .addOption(new Option("--format <name>", "of the corpus (default: found from the file)").choices(FORMATS))
    .addOption(encodingOption())
    .option("--columns <source,target>", "a table's columns or JSON keys, by name or by number from 1")
    .option("--delimiter <character>", "between the cells of a CSV file (default: found from the file)");
}

/** The flags of `ReadingOptions` and `CleaningOptions`, which `corpusOptionsSchema` checks. */
export function withCorpusFlags(command: Command): Command {
  return withReadingFlags(command)
    .option("--max-characters <n>", "drop pairs with a longer side; 0 for no limit (default: 2000)", number)
    .option("--max-ratio <n>", "drop pairs with one side this many times longer; 0 for no limit (default: 3)", number)
    .option("--keep-duplicates", "keep pairs that repeat earlier ones")
    .option("--keep-empty", "keep pairs with an empty side")
    .option("--filter", "also drop copied, wrong-language, swapped and shifted pairs");
}
