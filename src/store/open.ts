import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE_FOLDER } from "../backends/sources.ts";
import { DragomanError } from "../errors.ts";
import { diskFolder } from "./disk-folder.ts";
import { isHubName, openHubModel } from "./hub/open.ts";
import { readModel } from "./read-model.ts";
import { CONFIG_FILE, type OpenOptions, type StoredModel } from "./stored-model.ts";

export type { OpenOptions };

const BUNDLED_MODEL = join(PACKAGE_FOLDER, "models", "en-de");
const WHAT_A_MODEL_IS = "Name a model's folder, or a Hugging Face model such as Helsinki-NLP/opus-mt-en-de.";

async function openBundled({ onNotice }: OpenOptions): Promise<StoredModel> {
  if (!existsSync(BUNDLED_MODEL)) {
    throw new DragomanError(
      `No model was named, and the bundled one is missing from ${BUNDLED_MODEL}. ${WHAT_A_MODEL_IS}`,
    );
  }
  const model = await readModel(diskFolder(BUNDLED_MODEL));
  onNotice?.(
    "Using the bundled model, English to German (en-de), which knows everyday sentences only. " +
      "For a better one, or other languages, name a model: --model Helsinki-NLP/opus-mt-en-de",
  );
  return { ...model, name: "the bundled model" };
}

/** Opens whatever a user calls a model. */
export async function openModel(model: string | undefined, options: OpenOptions = {}): Promise<StoredModel> {
  options.signal?.throwIfAborted();
  if (model === undefined) return openBundled(options);
  if (typeof model !== "string" || model === "") throw new DragomanError(`The model has no name. ${WHAT_A_MODEL_IS}`);
  if (existsSync(join(model, CONFIG_FILE))) return readModel(diskFolder(model), options);
  if (existsSync(model)) {
    const fault = statSync(model).isDirectory() ? `has no ${CONFIG_FILE}` : "is a file";
    throw new DragomanError(`The model ${model} ${fault}. ${WHAT_A_MODEL_IS}`);
  }
  if (!isHubName(model)) throw new DragomanError(`The model ${model} does not exist. ${WHAT_A_MODEL_IS}`);
  // A slip in runs/en-de must not fetch a stranger's model.
  if (existsSync(dirname(model))) {
    throw new DragomanError(
      `The model ${model} does not exist in the folder ${dirname(model)}. Check the spelling. ` +
        "If it is a Hugging Face name, run this where there is no such folder.",
    );
  }
  return openHubModel(model, options);
}
