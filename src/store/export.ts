import * as z from "zod/mini";
import { DragomanError } from "../base/errors.ts";
import { oneOf, validated } from "../base/validate.ts";
import { createFolder, refuseIfTaken } from "../files/new-folder.ts";
import { saveOwnModel } from "./model-folder.ts";
import { openModel } from "./open.ts";
import { type OpenOptions, stoppable } from "./stored-model.ts";
import { saveWebFolder } from "./web.ts";

export const EXPORT_FORMATS = ["dragoman", "marian", "web", "huggingface", "bergamot"] as const;
export const EXPORT_PRECISIONS = ["int8", "float32"] as const;

export interface ExportOptions extends OpenOptions {
  /** A model's folder or a Hugging Face name. By default, the bundled model. */
  readonly model?: string;
  /** A folder that is empty, or does not exist yet. */
  readonly out: string;
  /**
   * `dragoman` by default. transformers loads `huggingface`, whatever the family; `marian` is the same, but only as a
   * Marian model, which CTranslate2 converts. `web` is a page for any static host, which runs the model in the browser.
   * `bergamot` is for the engine of Firefox Translations.
   */
  readonly format?: (typeof EXPORT_FORMATS)[number];
  /** Of the matrices. By default int8, a quarter of the size; the formats for transformers have float32 only. */
  readonly precision?: (typeof EXPORT_PRECISIONS)[number];
  /** For `bergamot`: a file of source sentences, on which the engine's rounding is tuned. By default, made-up ones. */
  readonly calibration?: string;
}

const optionsSchema = z.strictObject({
  model: z.optional(z.string()),
  source: z.optional(z.string()),
  target: z.optional(z.string()),
  out: z.string({ error: "must name a folder" }).check(z.minLength(1)),
  format: z.optional(oneOf(...EXPORT_FORMATS)),
  precision: z.optional(oneOf(...EXPORT_PRECISIONS)),
  calibration: z.optional(z.string({ error: "must name a file" })),
  shortlist: z.optional(z.unknown()),
  signal: z.optional(z.unknown()),
  onNotice: z.optional(z.unknown()),
});

/** Writes a model, without its checkpoints, to a folder. Its files appear only once all are whole. */
export async function exportModel(options: ExportOptions): Promise<void> {
  validated(optionsSchema, options, "Export options");
  const { out, format, precision, signal } = options;
  const isForTransformers = format === "marian" || format === "huggingface";
  if (isForTransformers && precision === "int8") {
    throw new DragomanError(`The format ${format} has no int8. Leave the precision out, and let CTranslate2 quantise.`);
  }
  if (options.calibration !== undefined && format !== "bergamot") {
    throw new DragomanError("Only the format bergamot is calibrated. Leave the calibration out, or name that format.");
  }
  await refuseIfTaken(out);
  const model = stoppable(await openModel(options.model, options), signal);
  await createFolder(out, async (temporary) => {
    if (isForTransformers) await (await import("./hf/write.ts")).savePublishedModel(temporary, model, format);
    else if (format === "bergamot")
      await (await import("./bergamot/write.ts")).saveBergamotModel(temporary, model, options);
    else await (format === "web" ? saveWebFolder : saveOwnModel)(temporary, model, precision ?? "int8");
  });
  if (isForTransformers && model.shortlist) options.onNotice?.(`The format ${format} has no place for the shortlist.`);
}
