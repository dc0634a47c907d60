/** Flags that several commands share. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { DEVICES, type DeviceOptions, PRECISIONS } from "../backends/devices.ts";
import { DragomanError } from "../errors.ts";
import { TOKENIZERS } from "../metrics/tokenizers.ts";
import { type TranslateOptions, Translator } from "../translate/translator.ts";
import { say } from "./terminal.ts";

/** The library checks the range. */
export function number(text: string): number {
  const value = text.trim() === "" ? Number.NaN : Number(text);
  if (!Number.isFinite(value)) throw new InvalidArgumentError("Give a number, such as 4000 or 0.5.");
  return value;
}

export type DeviceFlags = Pick<DeviceOptions, "device" | "precision" | "threads">;

export function withDeviceFlags(command: Command): Command {
  return command
    .addOption(new Option("--device <name>", "where to compute").choices(DEVICES).default("auto"))
    .addOption(new Option("--precision <type>", "of the products (default: bfloat16 on a GPU)").choices(PRECISIONS))
    .option("--threads <n>", "CPU threads (default: one for each core, up to 16)", number);
}

export const modelOption = (): Option => new Option("--model <folder>", "a folder that `dragoman train` wrote");

export const tokenizeOption = (): Option => new Option("--tokenize <name>", "BLEU's tokenizer").choices(TOKENIZERS);

export function requireModel(model: string | undefined): string {
  if (model !== undefined) return model;
  throw new DragomanError("No model was given. Name one with --model, or make one with `dragoman train`.");
}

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
  const translator = await Translator.load(requireModel(model), { device, precision, threads, onNotice: say });
  try {
    const search = { beam, alpha, maxLength, split };
    await translator.translate([], search); // wrong flags are refused before any input is awaited
    if (device === "auto") say(`Device: ${translator.device}.`);
    await use(translator, search);
  } finally {
    await translator.dispose();
  }
}
