/** Refuses before training what an export would refuse after it. */
import { refuseInexpressible } from "../../store/bergamot/expressible.ts";
import type { ExportOptions } from "../../store/export.ts";
import { typeFor } from "../../store/hf/expressible.ts";
import { tokenizerFilesOf } from "../../store/hf/tokenizers/write.ts";
import type { StoredModel } from "../../store/stored-model.ts";
import { openSubwords } from "../../subwords/files.ts";
import { learnSubwords } from "../../subwords/learn.ts";
import { MIN_VOCABULARY_SIZE } from "../../subwords/learn-bpe.ts";
import { WordCounts } from "../../subwords/word-counts.ts";
import type { Preset } from "./presets.ts";

export type ExportFormat = ExportOptions["format"];

type Model = Pick<StoredModel, "name" | "config" | "steering" | "subwordFiles" | "subwords">;

export function checkExportable(format: ExportFormat, model: Model): void {
  if (format === "bergamot") refuseInexpressible(model);
  if (format === "marian" || format === "huggingface")
    typeFor(model.name, model.config, tokenizerFilesOf(model).modelType, format);
}

/** The same before any text is read. Only the kind of subwords matters, so the fewest of that kind stand in. */
export async function checkPlanExportable(
  format: ExportFormat,
  plan: Preset,
  steering: Model["steering"],
): Promise<void> {
  if (format === undefined) return;
  const [name, size] = ["the new model", MIN_VOCABULARY_SIZE];
  const subwordFiles = await learnSubwords(await WordCounts.of(["a"]), { kind: plan.subwords ?? "bpe", size });
  const config = { dropout: 0, attentionDropout: 0, vocabSize: size, ...plan };
  const subject = format === "bergamot" ? name : "The new model";
  checkExportable(format, {
    name: subject,
    config,
    steering,
    subwordFiles,
    subwords: openSubwords(subwordFiles, name),
  });
}
