import { Command } from "commander";
import { DragomanError } from "../errors.ts";
import { nameOf } from "../files/bytes.ts";
import { readLines } from "../files/lines.ts";
import type { Translation } from "../translate/translation.ts";
import { TextTooLong } from "../translate/translator.ts";
import { number } from "./flags.ts";
import { inputFrom, printLines, say } from "./terminal.ts";
import { type TranslatorFlags, usingTranslator, withTranslatorFlags } from "./translator-flags.ts";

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
