import { Command, Option } from "commander";
import { readLines } from "../files/lines.ts";
import { openModel } from "../store/open.ts";
import { modelOption } from "./flags.ts";
import { inputFrom, printLines, say } from "./terminal.ts";

interface TokenizeFlags {
  readonly model?: string;
  readonly side?: "source" | "target";
}

async function tokenizeFile(file: string | undefined, { model, side = "source" }: TokenizeFlags): Promise<void> {
  const subwords = (await openModel(model, { onNotice: say })).subwords[side];
  for await (const lines of readLines(inputFrom(file))) {
    await printLines(lines.map((line) => [...subwords.encode(line), subwords.endToken].join(" ")));
  }
}

export function tokenizeCommand(): Command {
  return new Command("tokenize")
    .description("print each line's subword ids, with the end token")
    .argument("[file]")
    .addOption(modelOption())
    .addOption(
      new Option("--side <side>", "whose subwords, if the two sides have their own").choices(["source", "target"]),
    )
    .action(tokenizeFile);
}
