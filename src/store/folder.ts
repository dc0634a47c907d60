/** All that the readers of models know of where files are kept: on a disk, on the Hub, or at a URL. */
import { DragomanError } from "../base/errors.ts";
import { parseJson, readFailure } from "../files/contents.ts";

/** For files that are read whole. The largest vocabularies take a tenth of it. */
const MOST_WHOLE_BYTES = 2 ** 28;

/** Tells whether a file on a disk is the one that was seen before. */
export interface FileStamp {
  readonly path: string;
  readonly version: string;
}

export interface OpenFile {
  readonly size: number;
  readonly stamp?: FileStamp;
  /** Fills `bytes` from this position on. The range lies within the file. */
  read(bytes: Uint8Array, position: number): Promise<void>;
  /** Of the bytes from this position to the end, in hexadecimal. */
  sha256(position: number): Promise<string>;
  close(): Promise<void>;
}

export interface Folder {
  /** What messages call it. */
  readonly name: string;
  /** Where opening a file is a download: the memory that a model must fit in, for its weights to be worth fetching. */
  readonly memoryBytes?: number;
  /** Asking whether it has a file costs no request. */
  readonly isLocal?: true;
  has(file: string): Promise<boolean>;
  open(file: string): Promise<OpenFile>;
}

export const pathOf = (folder: Folder, file: string): string => `${folder.name.replace(/[\\/]+$/, "")}/${file}`;

/**
 * Yields what `read` finds in a file. A plain Error from `read` says how the file is damaged, and `remedy` is a sentence
 * for that and for a missing file. What the consumer throws is not blamed on the file.
 */
export async function* streamFile<Item>(
  folder: Folder,
  name: string,
  remedy: string,
  read: (file: OpenFile) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  const path = pathOf(folder, name);
  if (!(await folder.has(name))) throw new DragomanError(`${path} is missing. ${remedy}`);
  let file: OpenFile | undefined;
  try {
    file = await folder.open(name);
    await refuseLfsPointer(file, path);
    yield* read(file);
  } catch (error) {
    throw error instanceof DragomanError ? error : readFailure(path, error, remedy);
  } finally {
    await file?.close();
  }
}

/** As `streamFile`, for one result. */
export async function usingFile<Result>(
  folder: Folder,
  name: string,
  remedy: string,
  read: (file: OpenFile) => Promise<Result>,
): Promise<Result> {
  const results = streamFile(folder, name, remedy, async function* (file) {
    yield await read(file);
  });
  const [{ value }] = [await results.next(), await results.next()];
  return value;
}

/** What `git clone` leaves in place of a large file, where Git LFS is not installed. */
async function refuseLfsPointer(file: OpenFile, path: string): Promise<void> {
  if (file.size < 1024 && new TextDecoder().decode(await readWhole(file)).startsWith("version https://git-lfs")) {
    throw new DragomanError(`${path} is only a Git LFS pointer to the file. Run \`git lfs pull\` in its folder.`);
  }
}

export async function readRange(file: OpenFile, position: number, count: number): Promise<Uint8Array> {
  if (position + count > file.size) throw new Error("it is cut off");
  const bytes = new Uint8Array(count);
  await file.read(bytes, position);
  return bytes;
}

export async function readWhole(file: OpenFile, mostBytes = MOST_WHOLE_BYTES): Promise<Uint8Array> {
  if (file.size > mostBytes) throw new Error(`it is larger than the limit of ${mostBytes >> 20} MB`);
  return readRange(file, 0, file.size);
}

export const readJsonIn = (folder: Folder, name: string, remedy: string): Promise<unknown> =>
  usingFile(folder, name, remedy, async (file) => parseJson(await readWhole(file)));
