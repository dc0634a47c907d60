/** Reads a model from the cache alone, and tells whether the Hub could change the outcome. */
import { DragomanError } from "../../base/errors.ts";
import { diskFolder } from "../disk-folder.ts";
import { type Folder, pathOf } from "../folder.ts";
import { readModel } from "../read-model.ts";
import type { OpenOptions, StoredModel } from "../stored-model.ts";
import type { ModelCache } from "./cache.ts";
import { isAboutWeights, totalSize, weightsAmong } from "./weights.ts";

export interface Snapshot {
  /** The size of its weights. */
  readonly bytes: number;
  /** Files that the reader looked for in vain, and that the Hub may have. Other clients fetch only what they need. */
  readonly lacking: readonly string[];
  /** Absent if it was refused. A call passes on the reader's notices, which were held back. */
  readonly use?: () => StoredModel;
  readonly refusal?: DragomanError;
}

/** Throws a refusal that no download can cure, such as that of an unknown family or of too little memory. */
export async function readSnapshot(cache: ModelCache, commit: string, options: OpenOptions): Promise<Snapshot> {
  const disk = diskFolder(cache.snapshot(commit), cache.name);
  const weights = weightsAmong(await cache.files(commit));
  const [lacking, opened, held] = [[] as string[], new Set<string>(), [] as string[]];
  const folder: Folder = {
    ...disk,
    async has(file) {
      if (await disk.has(file)) return true;
      const isOtherFormat = isAboutWeights(file) && weights.length > 0 && !isIndexOfShards(file);
      if (!isOtherFormat && !(await cache.isKnownAbsent(commit, file))) lacking.push(file);
      return false;
    },
    open(file) {
      opened.add(file);
      return disk.open(file);
    },
  };
  const isIndexOfShards = (file: string): boolean =>
    weights.length > 1 && file === `${weights[0].name.replace(/-\d+-of-\d+/, "")}.index.json`;
  const found = { bytes: totalSize(weights), lacking };

  let notify = (line: string): unknown => held.push(line);
  try {
    const model = await readModel(folder, { ...options, onNotice: (line) => notify(line) });
    const use = (): StoredModel => {
      notify = (line) => options.onNotice?.(line);
      held.forEach(notify);
      return model;
    };
    return { ...found, use };
  } catch (refusal) {
    options.signal?.throwIfAborted();
    if (!(refusal instanceof DragomanError)) throw refusal;
    if (lacking.length > 0) return { ...found, refusal };
    for (const file of opened) {
      // Weights take long to hash, and a reader that finds fault with them names them.
      const isSuspect = !isAboutWeights(file) || refusal.message.includes(pathOf(folder, file));
      if (isSuspect && !(await cache.isSurelyWhole(commit, file))) return { ...found, refusal };
    }
    throw refusal;
  }
}
