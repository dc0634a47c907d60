/** The flags of the commands that translate. */
import type { Command } from "commander";
import { type TranslateOptions, Translator } from "../translate/translator.ts";
import { type DeviceFlags, modelOption, number, withDeviceFlags } from "./flags.ts";
import { say } from "./terminal.ts";

export type SearchFlags = Pick<TranslateOptions, "beam" | "alpha" | "maxLength" | "split">;

export interface TranslatorFlags extends DeviceFlags, SearchFlags {
  readonly model?: string;
}

export function withTranslatorFlags(command: Command): Command {
  return withDeviceFlags(
    command
      .addOption(modelOption())
      .option("--beam <n>", "beam size; 1 is greedy (default: 4)", number)
      .option("--alpha <x>", "exponent of the length penalty (default: 0.6)", number)
      .option("--max-length <n>", "most output tokens (default: the input's length + 50)", number)
      .option("--no-split", "give each line to the model, and print its output, as they stand"),
  );
}

export async function usingTranslator(
  { model, device, precision, threads, beam, alpha, maxLength, split }: TranslatorFlags,
  use: (translator: Translator, search: SearchFlags) => Promise<void>,
): Promise<void> {
  const translator = await Translator.load(model, { device, precision, threads, onNotice: say });
  try {
    const search = { beam, alpha, maxLength, split };
    await translator.translate([], search); // wrong flags are refused before any input is awaited
    if (device === "auto") say(`Device: ${translator.device}.`);
    await use(translator, search);
  } finally {
    await translator.dispose();
  }
}
