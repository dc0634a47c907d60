/** A model on the Hub as a folder whose files are fetched when they are opened, so that no others are. */
import { join } from "node:path";
import { machineMemory } from "../../backends/cpu/machine-memory.ts";
import { diskFolder } from "../disk-folder.ts";
import type { Folder } from "../folder.ts";
import { hasHash } from "./cache.ts";
import type { HubFile } from "./client.ts";
import { type Download, downloadBlob } from "./download.ts";
import { weightsAmong } from "./weights.ts";

export async function hubFolder(download: Download): Promise<Folder & { weights: HubFile[] }> {
  const { model, cache } = download;
  const { commit } = model;
  // Weights that another client has fetched are not fetched again in a format that the readers like better.
  const hasTorch = weightsAmong(await cache.files(commit))[0]?.name.endsWith(".bin");
  const files = new Map([...model.files].filter(([name]) => !(hasTorch && name.includes(".safetensors"))));
  const weights = weightsAmong([...files.values()]);
  const [snapshot, ready] = [diskFolder(cache.snapshot(commit)), new Set<string>()];
  return {
    name: cache.name,
    weights,
    memoryBytes: machineMemory(),
    async has(name) {
      if (!model.files.has(name)) await cache.markAbsent(commit, name);
      return files.has(name);
    },
    async open(name) {
      const file = files.get(name);
      if (file && !ready.has(name) && !(await hasHash(join(cache.snapshot(commit), name), file.hash))) {
        await downloadBlob(file, weights.includes(file) ? weights : [file], download);
        await cache.link(commit, name, file.hash);
      }
      ready.add(name);
      return snapshot.open(name);
    },
  };
}
