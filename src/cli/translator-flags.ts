/** The flags of the commands that translate. */

import type { Command, Option } from "commander";
import type { TranslateOptions, Translator } from "../translate/translator.ts";
import { addingUp, type DeviceFlags, modelOption, number, withDeviceFlags, withShortlistFlags } from "./flags.ts";
import { withLanguageFlags } from "./language-flags.ts";
import { say } from "./terminal.ts";

export interface ModelFlags extends DeviceFlags, Pick<TranslateOptions, "source" | "target"> {
  readonly model?: string;
  readonly ensemble?: readonly string[];
  readonly shortlist?: string | false;
}

export interface TranslatorFlags
  extends ModelFlags,
    Pick<TranslateOptions, "beam" | "alpha" | "maxLength" | "split" | "protect">,
    Pick<TranslateOptions, "sample" | "temperature" | "topK" | "seed"> {
  readonly glossary?: readonly string[];
  readonly doNotTranslate?: readonly string[];
  /** Each command adds this flag with those of its input, and it holds for the files of terms too. */
  readonly encoding?: string;
}

export const withModelFlags = (command: Command, target?: Option): Command =>
  withLanguageFlags(
    command
      .addOption(modelOption())
      .option("--ensemble <model>", "a further model with the same subwords, to average with", addingUp),
    target,
  );

export function withTranslatorFlags(command: Command, target?: Option): Command {
  return withDeviceFlags(
    withShortlistFlags(withModelFlags(command, target))
      .option("--beam <n>", "beam size; 1 is greedy (default: the model's, or 4)", number)
      .option("--alpha <x>", "exponent of the length penalty (default: the model's, or 0.6)", number)
      .option("--sample", "draw each token at random, in place of a search")
      .option("--temperature <x>", "with --sample: below 1, the likelier tokens gain (default: 1)", number)
      .option("--top-k <n>", "with --sample: draw among the n likeliest tokens; 0 for all (default: 10)", number)
      .option("--seed <n>", "with --sample: another seed gives other translations (default: 1)", number)
      .option("--max-length <n>", "most output tokens for a sentence (default: its own tokens + 50)", number)
      .option("--no-split", "give each line to the model, and print its output, as they stand")
      .option("--glossary <file>", "a table of terms and the translations that they must get", addingUp)
      .option("--do-not-translate <file>", "terms that come through unchanged, one a line", addingUp)
      .option("--protect <regex>", "a pattern for your own placeholders, which come through unchanged", addingUp),
  );
}

export async function loadTranslator(flags: ModelFlags): Promise<Translator> {
  const { model, ensemble, shortlist, device, precision, threads, source, target } = flags;
  // A command that finds nothing to translate ends sooner without the backends.
  const { Translator } = await import("../translate/translator.ts");
  return Translator.load(model, { source, target, ensemble, shortlist, device, precision, threads, onNotice: say });
}

export async function usingTranslator(
  flags: TranslatorFlags,
  use: (translator: Translator, options: TranslateOptions) => Promise<void>,
  { corpusMaySteer } = { corpusMaySteer: false },
): Promise<void> {
  const { beam, alpha, maxLength, split, source, target, protect, sample, temperature, topK, seed } = flags;
  const translator = await loadTranslator(flags);
  try {
    const options = {
      ...{ beam, alpha, maxLength, split, source, target, protect, sample, temperature, topK, seed },
      ...(await termsOf(flags, translator)),
    };
    // Wrong flags are refused before any input is awaited.
    await translator.translate(split && !corpusMaySteer ? [""] : [], options);
    if (flags.device === "auto") say(`Device: ${translator.device}.`);
    await use(translator, options);
  } finally {
    await translator.dispose();
  }
}

async function termsOf(
  { glossary, doNotTranslate, encoding }: TranslatorFlags,
  { languages }: Translator,
): Promise<TranslateOptions> {
  if (glossary === undefined && doNotTranslate === undefined) return {};
  // Loading the readers of corpora would slow the start of every other translation.
  const { readGlossary, readTerms } = await import("./terms.ts");
  return {
    glossary: glossary === undefined ? undefined : await readGlossary(glossary, { languages, encoding, onNotice: say }),
    doNotTranslate:
      doNotTranslate === undefined ? undefined : await readTerms(doNotTranslate, { encoding, onNotice: say }),
  };
}
