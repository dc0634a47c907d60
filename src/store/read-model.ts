import { fieldOf } from "../files/contents.ts";
import { type Folder, readJsonIn } from "./folder.ts";
import { readOwnModel } from "./own-model.ts";
import { CONFIG_FILE, type OpenOptions, SHORTLIST_FILE, type StoredModel } from "./stored-model.ts";

/** Opens the model in a folder, in whichever format. It needs nothing from Node. */
export async function readModel(folder: Folder, options: OpenOptions = {}): Promise<StoredModel> {
  const json = await readJsonIn(folder, CONFIG_FILE, "Copy or download the model again.");
  const type = fieldOf(json, "model_type");
  const model = await (type === undefined
    ? readOwnModel(folder)
    : (await import("./hf/read.ts")).readPublishedModel(folder, type, json, options));
  const mayHaveShortlist = options.shortlist === undefined && (folder.isLocal || fieldOf(json, "shortlist") === true);
  if (!mayHaveShortlist || !(await folder.has(SHORTLIST_FILE))) return model;
  return (await import("./shortlist-file.ts")).withShortlist(model, folder, SHORTLIST_FILE, options);
}
