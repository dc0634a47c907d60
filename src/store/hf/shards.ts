/** The files that hold a model's tensors: one, or several that an index lists. */
import * as z from "zod/mini";
import { DragomanError } from "../../base/errors.ts";
import { validated } from "../../base/validate.ts";
import { type FileStamp, type Folder, type OpenFile, pathOf, readJsonIn, usingFile } from "../folder.ts";
import { readHeader, verifyChecksum } from "../safetensors.ts";
import { WEIGHTS_FILE } from "../stored-model.ts";
import type { FileTensor, FileTensors } from "../tensors.ts";

export const REMEDY = "Copy or download the model again, with all its files from one source.";

const TORCH_FILE = "pytorch_model.bin";

export interface ShardTensor extends FileTensor {
  readonly name: string;
  readonly file: string;
}

export interface Shards {
  /** Of the one file, or of the index. */
  readonly path: string;
  readonly tensors: ReadonlyMap<string, ShardTensor>;
  /** Absent unless all the files are on a disk. */
  readonly stamps?: readonly FileStamp[];
}

const indexSchema = z.object({
  weight_map: z.record(
    z.string(),
    z.string().check(z.regex(/^\w[\w .-]*$/, { error: "must name a file in the model's folder" })),
  ),
});

async function readSafetensors(file: OpenFile): Promise<FileTensors> {
  const header = await readHeader(file);
  await verifyChecksum(file, header);
  return header.tensors;
}

/** In the order in which transformers looks for them. */
const KINDS = [
  [WEIGHTS_FILE, readSafetensors],
  [TORCH_FILE, async (file: OpenFile) => (await import("../torch/torch-file.ts")).readTorchTensors(file)],
] as const;

export async function findShards(folder: Folder): Promise<Shards> {
  for (const [name, readTensors] of KINDS) {
    if (await folder.has(name))
      return { path: pathOf(folder, name), ...(await listTensors(folder, [name], readTensors)) };
    const index = `${name}.index.json`;
    if (!(await folder.has(index))) continue;
    const path = pathOf(folder, index);
    const { weight_map: files } = validated(indexSchema, await readJsonIn(folder, index, REMEDY), path);
    return { path, ...(await listTensors(folder, [...new Set(Object.values(files))].sort(), readTensors)) };
  }
  throw new DragomanError(
    `${folder.name} has neither ${WEIGHTS_FILE} nor ${TORCH_FILE}, nor an index of their shards. ${REMEDY}`,
  );
}

async function listTensors(
  folder: Folder,
  files: readonly string[],
  readTensors: (file: OpenFile) => Promise<FileTensors>,
): Promise<Omit<Shards, "path">> {
  // Before any is opened, which may be a long download.
  for (const file of files)
    if (!(await folder.has(file))) throw new DragomanError(`${pathOf(folder, file)} is missing. ${REMEDY}`);
  const [tensors, stamps] = [new Map<string, ShardTensor>(), [] as FileStamp[]];
  for (const file of files) {
    await usingFile(folder, file, REMEDY, async (opened) => {
      if (opened.stamp) stamps.push(opened.stamp);
      for (const [name, tensor] of await readTensors(opened)) {
        if (tensors.has(name)) throw new Error(`it holds ${name}, and so does ${tensors.get(name)?.file}`);
        tensors.set(name, { ...tensor, name, file });
      }
    });
  }
  return { tensors, stamps: stamps.length === files.length ? stamps : undefined };
}
