import { readdir, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { DragomanError } from "../../base/errors.ts";
import { diskFolder } from "../disk-folder.ts";
import { isModelFile } from "./is-model-file.ts";
import type { BergamotPlace } from "./read.ts";

/** Where the model of Firefox's lies that a folder's path or a model file's path names, if there is one. */
export async function findOnDisk(path: string): Promise<BergamotPlace | undefined> {
  const isFolder = (await stat(path)).isDirectory();
  const folder = isFolder ? path : dirname(path);
  const listed = await readdir(folder).catch(() => undefined);
  const models = (isFolder ? (listed ?? []) : [basename(path)]).filter(isModelFile).sort();
  // A file that was unpacked beside its archive is the same model.
  const distinct = models.filter((name) => !models.includes(name.replace(/\.(gz|zst)$/i, "")) || /\.bin$/i.test(name));
  if (distinct.length > 1) {
    throw new DragomanError(
      `${path} holds ${distinct.length} of Firefox's models. Name one by its file, such as ${distinct[0]} in that folder.`,
    );
  }
  return distinct.length === 0 ? undefined : { folder: diskFolder(folder), modelFile: distinct[0], listed, name: path };
}
