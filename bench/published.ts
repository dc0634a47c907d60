import { existsSync } from "node:fs";
import { ModelCache } from "../src/store/hub/cache.ts";
import { openModel } from "../src/store/open.ts";

/** Where a model's files lie, for a peer. A Hugging Face name is downloaded if need be. */
export async function folderOf(model: string): Promise<string> {
  if (existsSync(model)) return model;
  await openModel(model, { onNotice: console.error });
  const cache = new ModelCache(model);
  return cache.snapshot((await cache.commit()) ?? "");
}
