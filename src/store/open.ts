import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { PACKAGE_FOLDER } from "../backends/sources.ts";
import { wrongArgument } from "../base/arguments.ts";
import { DragomanError } from "../base/errors.ts";
import { BUNDLED_LANGUAGES, covering, fullName } from "../languages/catalogue.ts";
import { isNonCommercial } from "../languages/licences.ts";
import { openAutomatically } from "./auto.ts";
import { diskFolder } from "./disk-folder.ts";
import { isHubName } from "./hub/cache.ts";
import { describeFound, type Found, openHubModel } from "./hub/open.ts";
import { withPackedCache } from "./packed-cache.ts";
import { readModel } from "./read-model.ts";
import { BUNDLED_NAME, CONFIG_FILE, type OpenOptions, type StoredModel } from "./stored-model.ts";

export type { OpenOptions };

const BUNDLED_MODEL = join(PACKAGE_FOLDER, "models", "en-de");
const WHAT_A_MODEL_IS = "Name a model's folder, a Hugging Face model such as google-t5/t5-small, or auto.";

async function openBundled(options: OpenOptions): Promise<StoredModel> {
  if (!existsSync(BUNDLED_MODEL)) {
    throw new DragomanError(
      `No model was named, and the bundled one is missing from ${BUNDLED_MODEL}. ${WHAT_A_MODEL_IS}`,
    );
  }
  const model = await readModel(diskFolder(BUNDLED_MODEL), options);
  options.onNotice?.(
    "Using the bundled model, English to German (en-de), which is small and gives a rough draft. " +
      "For a better one, add --model auto --target de.",
  );
  return { ...model, name: BUNDLED_NAME };
}

function openNamed(name: string, options: OpenOptions): Promise<StoredModel> {
  const onFound = (found: Found): void => {
    if (!found.isCached) options.onNotice?.(`Fetching ${describeFound(name, found)}.`);
    if (isNonCommercial(found.licence))
      options.onNotice?.(`${name} is for non-commercial use only (${found.licence}).`);
  };
  return openHubModel(name, { ...options, onFound });
}

/** Only a browser opens a model by its address on the web. */
function folderAt(address: string): string {
  try {
    return fileURLToPath(address);
  } catch {
    const name = /(?:huggingface\.co|hf\.co|^hf:\/)\/([\w.-]+\/[\w.-]+)/i.exec(address)?.[1];
    const remedy = name ? `Give its name alone: ${name}` : "Download its files into a folder, and name that.";
    throw new DragomanError(`The model ${address.replace(/(?<=\/\/)[^/]*@|\?.*/g, "")} is a web address. ${remedy}`);
  }
}

/** Opens whatever a user calls a model. */
export async function openModel(model: string | undefined, options: OpenOptions = {}): Promise<StoredModel> {
  const { shortlist } = options;
  if (shortlist !== undefined && shortlist !== false && (typeof shortlist !== "string" || shortlist === "")) {
    throw wrongArgument("shortlist must be the path of a file, or false", shortlist);
  }
  const found = withPackedCache(await findModel(model, options), options);
  if (!shortlist) return found;
  const { withShortlist } = await import("./shortlist-file.ts");
  return withShortlist(found, diskFolder(dirname(shortlist)), basename(shortlist), options);
}

async function findModel(model: string | undefined, options: OpenOptions): Promise<StoredModel> {
  options.signal?.throwIfAborted();
  if (model === undefined) {
    return covering([BUNDLED_LANGUAGES], options).length > 0 ? openBundled(options) : openAutomatically(options);
  }
  if (typeof model !== "string" || model === "") throw new DragomanError(`The model has no name. ${WHAT_A_MODEL_IS}`);
  if (/^[a-z][a-z\d+.-]+:\/\/|^(www\.)?(huggingface|hf)\.co\//i.test(model)) return findModel(folderAt(model), options);
  if (existsSync(join(model, CONFIG_FILE))) return readModel(diskFolder(model), options);
  if (model === "auto") return openAutomatically(options);
  if (existsSync(model)) {
    const place = await (await import("./bergamot/on-disk.ts")).findOnDisk(model);
    if (place) return (await import("./bergamot/read.ts")).readBergamotModel(place, options);
    const fault = statSync(model).isDirectory() ? `has no ${CONFIG_FILE}, nor Firefox's model.*.bin` : "is a file";
    throw new DragomanError(`The model ${model} ${fault}. ${WHAT_A_MODEL_IS}`);
  }
  if (!isHubName(model)) {
    const meant = fullName(model);
    const remedy = meant ? `A Hugging Face model goes by its full name: ${meant}` : WHAT_A_MODEL_IS;
    throw new DragomanError(`The model ${model} does not exist. ${remedy}`);
  }
  // A slip in runs/en-de must not fetch a stranger's model.
  if (existsSync(dirname(model))) {
    throw new DragomanError(
      `The model ${model} does not exist in the folder ${dirname(model)}. Check the spelling. ` +
        "If it is a Hugging Face name, run this where there is no such folder.",
    );
  }
  return openNamed(model, options);
}
