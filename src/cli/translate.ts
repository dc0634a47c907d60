import { Command, Option } from "commander";
import { DragomanError } from "../base/errors.ts";
import { nameOf } from "../files/bytes.ts";
import { openText, type Source } from "../files/lines.ts";
import type { Translation } from "../text/translation.ts";
import { TextRefused, type TranslateOptions, type Translator } from "../translate/translator.ts";
import { encodingOption, number } from "./flags.ts";
import { inputFrom, print, say } from "./terminal.ts";
import { type TranslatorFlags, usingTranslator, withTranslatorFlags } from "./translator-flags.ts";

interface TranslateFlags extends TranslatorFlags, Pick<TranslateOptions, "alternatives" | "attention" | "format"> {
  readonly json?: boolean;
}

/** Attention weights become plain lists, with no more digits than anyone can use. */
const asJson = (translation: Translation): string =>
  JSON.stringify(translation, (_, value: unknown) =>
    value instanceof Float32Array ? Array.from(value, (weight) => Number(weight.toFixed(5))) : value,
  );

/** Translates texts that start on successive lines after `linesBefore`, and prints their warnings. */
async function translated(
  translator: Translator,
  options: TranslateOptions,
  { input, texts, linesBefore }: { input: Source; texts: readonly string[]; linesBefore: number },
): Promise<Translation[]> {
  const translations = await translator.translate(texts, options).catch((error: unknown) => {
    if (!(error instanceof TextRefused)) throw error;
    const line = options.format === "html" ? "" : `, line ${linesBefore + error.index + 1}`;
    throw new DragomanError(`${nameOf(input)}${line} ${error.fault}`);
  });
  return translations.map((translation, index) => {
    const warnings = translation.warnings.map((warning) => ({ ...warning, line: linesBefore + index + warning.line }));
    for (const { line, message } of warnings) say(`warning: ${nameOf(input)}, line ${line}: ${message}`);
    return { ...translation, warnings };
  });
}

async function translateFile(file: string | undefined, flags: TranslateFlags): Promise<void> {
  const { alternatives, attention, encoding, json } = flags;
  if ((alternatives || attention) && !json) {
    const more = attention ? "attention" : "alternatives";
    throw new DragomanError(`Plain output has one line for each input line. Add --json to see ${more}.`);
  }
  const input = inputFrom(file);
  const format = flags.format ?? (flags.split && /\.x?html?(\.gz)?$/i.test(file ?? "") ? "html" : "text");

  await usingTranslator(flags, async (translator, shared) => {
    const options = { ...shared, alternatives, attention, format };
    const reading = { encoding, isSoleFile: true, onNotice: say };
    if (format === "html") {
      const { html, mark } = await (await import("./html-file.ts")).readPage(input, reading);
      const [page] = await translated(translator, options, { input, texts: [html], linesBefore: 0 });
      return print(json ? `${asJson(page)}\n` : mark + page.text);
    }
    let [linesBefore, end] = [0, "\n"];
    for await (const lines of (await openText(input, reading)).linesWithEnds()) {
      const texts = lines.map((line) => line.replace(/\r?\n?$/, ""));
      const translations = await translated(translator, options, { input, texts, linesBefore });
      const printed = translations.map((translation, i) => {
        end = lines[i].slice(texts[i].length) || end; // the last line may lack one
        return json ? `${asJson(translation)}\n` : translation.text + end;
      });
      await print(printed.join(""));
      linesBefore += texts.length;
    }
  });
}

export function translateCommand(): Command {
  const format = new Option("--format <name>", "html reads the input as one document (default: by the file's name)");
  return withTranslatorFlags(new Command("translate"))
    .description("translate each line of a file, or of standard input")
    .argument("[file]", 'text or HTML; with none, or "-", standard input')
    .addOption(format.choices(["text", "html"]))
    .addOption(encodingOption())
    .option("--json", "print one object a line, with the score, alternatives and warnings")
    .option("--alternatives <n>", "other translations to give, with --json", number)
    .option("--attention", "give each sentence's subwords and attention weights, with --json")
    .action(translateFile);
}
