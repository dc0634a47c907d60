import { Command, Option } from "commander";
import { DragomanError } from "../errors.ts";
import { nameOf } from "../files/bytes.ts";
import { readLines } from "../files/lines.ts";
import { openModelFolder } from "../store/model-folder.ts";
import type { Translation } from "../translate/translation.ts";
import { TextTooLong } from "../translate/translator.ts";
import {
  modelOption,
  number,
  requireModel,
  type TranslatorFlags,
  usingTranslator,
  withTranslatorFlags,
} from "./flags.ts";
import { inputFrom, printLines, say } from "./terminal.ts";

interface TranslateFlags extends TranslatorFlags {
  readonly alternatives?: number;
  readonly json?: boolean;
}

async function translateFile(file: string | undefined, flags: TranslateFlags): Promise<void> {
  const { alternatives, json } = flags;
  if (alternatives && !json)
    throw new DragomanError("Plain output has one line for each input line. Add --json to see alternatives.");
  const input = inputFrom(file);
  let linesDone = 0;
  const place = (index: number): string => `${nameOf(input)}, line ${linesDone + index + 1}`;
  const shown = (translation: Translation): string => (json ? JSON.stringify(translation) : translation.text);

  await usingTranslator(flags, async (translator, search) => {
    for await (const lines of readLines(input)) {
      const translations = await translator.translate(lines, { ...search, alternatives }).catch((error: unknown) => {
        throw error instanceof TextTooLong ? new DragomanError(`${place(error.index)} ${error.fault}`) : error;
      });
      for (const [index, { warnings }] of translations.entries()) {
        for (const { message } of warnings) say(`warning: ${place(index)}: ${message}`);
      }
      await printLines(translations.map(shown));
      linesDone += lines.length;
    }
  });
}

export function translateCommand(): Command {
  return withTranslatorFlags(new Command("translate"))
    .description("translate each line of a file, or of standard input")
    .argument("[file]")
    .option("--alternatives <n>", "other translations to give, with --json", number)
    .option("--json", "print one object a line, with the score, alternatives and warnings")
    .action(translateFile);
}

async function tokenizeFile(file: string | undefined, { model }: { model?: string }): Promise<void> {
  const { subwords } = await openModelFolder(requireModel(model));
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
