import { Command, Option } from "commander";
import { EXPORT_FORMATS, EXPORT_PRECISIONS, type ExportOptions, exportModel } from "../store/export.ts";
import { modelOption, withShortlistFlags } from "./flags.ts";
import { abortOnSignal } from "./signals.ts";
import { say } from "./terminal.ts";

export function exportCommand(): Command {
  return withShortlistFlags(new Command("export").addOption(modelOption()))
    .description("write a model as a compact folder, as a web page, or for transformers, CTranslate2 or Firefox")
    .option("--source <language>", "with --target, picks a published model")
    .option("--target <language>", "picks a published model, if none is named")
    .requiredOption("--out <folder>", "a new or empty folder")
    .addOption(
      new Option("--format <name>", "web is a page that translates in the browser; bergamot is for Firefox's engine")
        .choices(EXPORT_FORMATS)
        .default("dragoman"),
    )
    .addOption(
      new Option("--precision <type>", "of the matrices (default: int8; float32 for marian and huggingface)").choices(
        EXPORT_PRECISIONS,
      ),
    )
    .option("--calibration <file>", "for bergamot: source sentences on which to tune the engine's rounding")
    .action(async (flags: ExportOptions) => {
      // No later export clears away what this one leaves.
      const signal = abortOnSignal();
      try {
        await exportModel({ ...flags, signal, onNotice: say });
        say(`Wrote ${flags.out}.`);
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    });
}
