import { Command, Option } from "commander";
import { readLines } from "../files/lines.ts";
import { openModel } from "../store/open.ts";
import { encodingOption, modelOption } from "./flags.ts";
import { inputFrom, printLines, say } from "./terminal.ts";

interface TokenizeFlags {
  readonly model?: string;
  readonly encoding?: string;
  readonly side?: "source" | "target";
}

async function tokenizeFile(
  file: string | undefined,
  { model, encoding, side = "source" }: TokenizeFlags,
): Promise<void> {
  const subwords = (await openModel(model, { onNotice: say })).subwords[side];
  for await (const lines of readLines(inputFrom(file), encoding)) {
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
    .addOption(encodingOption())
    .action(tokenizeFile);
}
