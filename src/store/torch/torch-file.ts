/** Finds the tensors in a file that `torch.save` wrote: a zip file since PyTorch 1.6, and a plain stream before. */
import { type FileEntry, ZIP_MAGIC, zipEntries } from "../../files/zip-entries.ts";
import { type OpenFile, readRange } from "../folder.ts";
import type { FileTensor, FileTensors } from "../tensors.ts";
import { Unpickler } from "./pickle.ts";
import { asStateDict, type Storage, TORCH_WORLD, type View } from "./state-dict.ts";

/** The deepest model that can be built needs under half of it. */
const MOST_PICKLE_BYTES = 2 ** 22;
const STREAM_MAGIC = Number(0x1950a86a20f9469cfc6cn);
const COUNT_BYTES = 8;

interface Extent {
  readonly position: number;
  readonly size: number;
}

interface Contents {
  readonly views: ReadonlyMap<string, View>;
  extentOf(storage: Storage): Promise<Extent | undefined>;
}

async function unpicklerAt(file: OpenFile, { position, size }: Extent): Promise<Unpickler> {
  return new Unpickler(await readRange(file, position, Math.min(size, MOST_PICKLE_BYTES)), TORCH_WORLD);
}

/** PyTorch compresses nothing, so a tensor can be read where it lies. */
async function extentOfEntry(entry: FileEntry | undefined): Promise<Extent | undefined> {
  if (!entry) return undefined;
  if (entry.compressionMethod !== 0) throw new Error("it is compressed, which PyTorch's files never are");
  // This reads the entry's own header, and none of its data.
  await entry.getData(new WritableStream(), { checkOverlappingEntryOnly: true });
  return entry.localDirectory && { position: entry.localDirectory.dataOffset, size: entry.compressedSize };
}

/** The pickle is one entry, and each storage another, all below one top folder. */
async function zipContents(file: OpenFile): Promise<Contents> {
  const entries = new Map<string, FileEntry>();
  for await (const entry of zipEntries(file.size, (...range) => readRange(file, ...range))) {
    entries.set(entry.filename.slice(entry.filename.indexOf("/") + 1), entry);
  }
  const [pickle, order] = [await extentOfEntry(entries.get("data.pkl")), entries.get("byteorder")];
  if (!pickle) throw new Error("it is a zip file, but not one of PyTorch's");
  if (order && order.uncompressedSize !== "little".length) throw new Error("its numbers are big-endian");
  const views = asStateDict((await unpicklerAt(file, pickle)).load());
  return { views, extentOf: ({ key }) => extentOfEntry(entries.get(`data/${key}`)) };
}

/** Five pickles, the last a list of the storages' keys. Then, in that order, each storage's length and elements. */
async function streamContents(file: OpenFile): Promise<Contents> {
  const pickles = await unpicklerAt(file, { position: 0, size: file.size });
  if (pickles.load() !== STREAM_MAGIC) throw new Error("it is not one of PyTorch's files");
  const [_version, system, stateDict, keys] = [pickles.load(), pickles.load(), pickles.load(), pickles.load()];
  if (!(system instanceof Map && system.get("little_endian"))) throw new Error("its numbers are big-endian");
  const views = asStateDict(stateDict);
  const storages = new Map<unknown, Storage>([...views.values()].map(({ storage }) => [storage.key, storage]));
  const extents = new Map<string, Extent>();
  let position = pickles.position;
  for (const key of Array.isArray(keys) ? keys : []) {
    const storage = storages.get(key);
    const count = new DataView((await readRange(file, position, COUNT_BYTES)).buffer).getBigUint64(0, true);
    if (!storage || storage.count !== Number(count)) throw new Error("its storages are not those of its tensors");
    const size = storage.count * storage.type.elementBytes;
    extents.set(storage.key, { position: position + COUNT_BYTES, size });
    position += COUNT_BYTES + size;
  }
  if (position > file.size) throw new Error("it is cut off");
  return { views, extentOf: async ({ key }) => extents.get(key) };
}

/** Throws an Error whose message is the fault. */
export async function readTorchTensors(file: OpenFile): Promise<FileTensors> {
  const isZip = String.fromCharCode(...(await readRange(file, 0, ZIP_MAGIC.length))) === ZIP_MAGIC;
  const { views, extentOf } = await (isZip ? zipContents(file) : streamContents(file));
  const tensors = new Map<string, FileTensor>();
  for (const [name, { storage, offset, shape, strides }] of views) {
    const { dtype, elementBytes } = storage.type;
    const extent = await extentOf(storage);
    if (extent?.size !== storage.count * elementBytes) throw new Error(`the storage of ${name} is not whole`);
    tensors.set(name, { dtype, shape, strides, position: extent.position + offset * elementBytes });
  }
  return tensors;
}
