import { Command, Option } from "commander";
import { readLines } from "../files/lines.ts";
import { framed, frameOf } from "../languages/frame.ts";
import type { Languages } from "../languages/language.ts";
import { ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { openModel } from "../store/open.ts";
import { encodingOption, modelOption } from "./flags.ts";
import { withLanguageFlags } from "./language-flags.ts";
import { inputFrom, printLines, say } from "./terminal.ts";

interface TokenizeFlags extends Partial<Languages> {
  readonly model?: string;
  readonly encoding?: string;
  readonly side?: "source" | "target";
}

async function tokenizeFile(file: string | undefined, flags: TokenizeFlags): Promise<void> {
  const { source, target, side } = flags;
  const model = await openModel(flags.model, { source, target, shortlist: false, onNotice: say });
  const { subwords } = model;
  const languages = new ModelLanguages(statedLanguages(model));
  const direction = languages.chooseOnlyWanted({ source, target });
  const frame = frameOf(subwords, direction);

  function idsOf(line: string): number[] {
    if (side === "target") return [...frame.forced, ...subwords.target.encode(line), subwords.target.endToken];
    const { tag, text } = languages.splitTag(line);
    if (tag === undefined) return framed(frame, subwords.source.encode(line));
    return framed(frameOf(subwords, { tagBefore: tag }), subwords.source.encode(text));
  }
  for await (const lines of readLines(inputFrom(file), { encoding: flags.encoding, isSoleFile: true, onNotice: say })) {
    await printLines(lines.map((line) => idsOf(line).join(" ")));
  }
}

export function tokenizeCommand(): Command {
  return withLanguageFlags(new Command("tokenize").addOption(modelOption()))
    .description("print the ids that the model is given for each line")
    .argument("[file]")
    .addOption(
      new Option("--side <side>", "whose subwords, if the two sides have their own").choices(["source", "target"]),
    )
    .addOption(encodingOption())
    .action(tokenizeFile);
}
