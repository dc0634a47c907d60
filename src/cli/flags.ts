/** Flags that several commands share. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { DEVICES, PRECISIONS } from "../backends/device-names.ts";
import type { DeviceOptions } from "../backends/devices.ts";
import { TOKENIZERS } from "../metrics/tokenizers.ts";

/** The library checks the range. */
export function number(text: string): number {
  const value = text.trim() === "" ? Number.NaN : Number(text);
  if (!Number.isFinite(value)) throw new InvalidArgumentError("Give a number, such as 4000 or 0.5.");
  return value;
}

/** For a flag that may be given several times. */
export const addingUp = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export type DeviceFlags = Pick<DeviceOptions, "device" | "precision" | "threads">;

export function withDeviceFlags(command: Command): Command {
  return command
    .addOption(new Option("--device <name>", "where to compute").choices(DEVICES).default("auto"))
    .addOption(
      new Option("--precision <type>", "of the products (default: bfloat16 on a GPU, else the model's)").choices(
        PRECISIONS,
      ),
    )
    .option("--threads <n>", "CPU threads (default: one for each core, up to 16)", number);
}

export const withShortlistFlags = (command: Command): Command =>
  command
    .option("--shortlist <file>", "the tokens to choose among, from `dragoman shortlist` (default: the model's own)")
    .option("--no-shortlist", "choose among all tokens, which is slower");

export const modelOption = (): Option =>
  new Option(
    "--model <model>",
    "a model's folder, a Hugging Face name, or auto (default: the bundled model for English to German, else auto)",
  );

export const encodingOption = (): Option =>
  new Option("--encoding <name>", "such as windows-1251 or gbk (default: UTF-8, or else windows-1252)");

export const tokenizeOption = (): Option => new Option("--tokenize <name>", "BLEU's tokenizer").choices(TOKENIZERS);

export const memoryOption = (): Option =>
  new Option("--memory <file>", "translations to reuse: a corpus, TMX, PO, XLIFF or locale files").argParser(addingUp);
