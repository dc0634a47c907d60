import { DragomanError } from "../../errors.ts";
import { diskFolder } from "../disk-folder.ts";
import { readModel } from "../read-model.ts";
import { CONFIG_FILE, type OpenOptions, type StoredModel } from "../stored-model.ts";
import { ModelCache } from "./cache.ts";

/** "owner/model" */
export const isHubName = (name: string): boolean => /^\w[\w.-]{0,95}\/\w[\w.-]{0,95}$/.test(name);

const isOffline = (): boolean => /^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? "");

/** A model that is whole in the cache is used without asking the Hub, so it starts at once and never changes unasked. */
export async function openHubModel(name: string, options: OpenOptions): Promise<StoredModel> {
  const cache = new ModelCache(name);
  const commit = await cache.commit();
  if (commit) {
    try {
      return await readModel(diskFolder(cache.snapshot(commit), name), options);
    } catch (error) {
      if (!(error instanceof DragomanError)) throw error;
      if (isOffline())
        throw new DragomanError(`HF_HUB_OFFLINE is set, and the cached copy will not do: ${error.message}`);
    }
  }
  if (isOffline()) {
    throw new DragomanError(
      `There is no folder ${name} here, and no such model in the cache. Check the spelling, or unset HF_HUB_OFFLINE.`,
    );
  }
  const folder = await (await import("./download.ts")).downloadingFolder(name, cache, options);
  if (!(await folder.has(CONFIG_FILE))) {
    throw new DragomanError(`${name} has no ${CONFIG_FILE}, so it is not a Marian model. Name one that is.`);
  }
  // An abort in the middle of a download is no fault of the file's.
  const model = await readModel(folder, options).finally(() => options.signal?.throwIfAborted());
  await cache.setCommit(folder.commit);
  return model;
}
