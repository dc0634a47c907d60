/**
 * Keeps a published model's int8 weights on the disk as the kernels read them, so that only its first start quantises and
 * packs them. A file is those bytes, and then their CRC-32.
 */
import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import type { Backend } from "../backends/backend.ts";
import { cacheFolder, fingerprint } from "../backends/sources.ts";
import { codeOf } from "../base/errors.ts";
import { VERSION } from "../base/version.ts";
import { UNFINISHED } from "../files/atomic.ts";
import { Layout } from "../model/layout.ts";
import { type PackedCache, SLOT_ALIGNMENT } from "../model/load.ts";
import { openDiskFile } from "./disk-folder.ts";
import { type OpenFile, readRange } from "./folder.ts";
import { type OpenOptions, type StoredModel, stoppable } from "./stored-model.ts";
import { bytesIn } from "./tensors.ts";

/** A smaller model is quantised sooner than anyone notices. */
const FEWEST_PARAMETERS = 1_000_000;
const UNUSED_MILLISECONDS = 30 * 24 * 3600_000;
/** A file that has lain half written for this long was left by a process that was killed. */
const ABANDONED_MILLISECONDS = 3600_000;

/** Small enough to stay in the processor's cache between being read, checked and copied. */
const BYTES_AT_A_TIME = 2 ** 19;
const CHECKSUM_BYTES = 4;

type Parts = Parameters<PackedCache["keep"]>[1];

/** Whether the bytes that went to the device are those that were kept. The next part is read while one is copied. */
async function upload(file: OpenFile, backend: Backend, address: number, bytes: number): Promise<boolean> {
  const buffers = [0, 1].map(() => new Int32Array(BYTES_AT_A_TIME / 4));
  async function partAt(position: number): Promise<Int32Array> {
    const part = buffers[(position / BYTES_AT_A_TIME) % 2].subarray(0, Math.max(0, bytes - position) / 4);
    await file.read(bytesIn(part), position);
    return part;
  }
  let checksum = 0;
  for (let position = 0, coming = partAt(0); position < bytes; position += BYTES_AT_A_TIME) {
    const part = await coming;
    coming = partAt(position + BYTES_AT_A_TIME);
    checksum = crc32(bytesIn(part), checksum);
    backend.upload(address + position, part);
  }
  return checksum === new Uint32Array((await readRange(file, bytes, CHECKSUM_BYTES)).buffer)[0];
}

async function restore(path: string, backend: Backend, bytes: number): Promise<number | undefined> {
  const file = await openDiskFile(path).catch(() => undefined);
  try {
    if (file?.size !== bytes + CHECKSUM_BYTES) return undefined;
    const address = backend.allocate(bytes);
    if (!(await upload(file, backend, address, bytes).catch(() => false))) return void backend.free(address);
    await utimes(path, new Date(), new Date()).catch(() => {});
    return address;
  } finally {
    await file?.close();
  }
}

/** Each lasts until the next is asked for. */
function* downloaded(backend: Backend, parts: Parts): Generator<Uint8Array> {
  const buffer = new Int32Array(BYTES_AT_A_TIME / 4);
  let checksum = 0;
  for (const { address, bytes } of parts) {
    for (let done = 0; done < bytes; done += BYTES_AT_A_TIME) {
      const words = buffer.subarray(0, (bytes - done) / 4);
      backend.download(address + done, words);
      const padded = bytesIn(buffer).subarray(0, Math.ceil(words.byteLength / SLOT_ALIGNMENT) * SLOT_ALIGNMENT);
      checksum = crc32(padded.fill(0, words.byteLength), checksum);
      yield padded;
    }
  }
  yield bytesIn(Uint32Array.of(checksum));
}

/** Removes earlier versions of this model, what was never finished, and what nobody has used for a month. */
async function prune(folder: string, kept: string): Promise<void> {
  const [place] = kept.split("-");
  for (const name of await readdir(folder)) {
    const isOutdated = name.startsWith(place) && !name.startsWith(kept);
    const path = join(folder, name);
    const lifetime = name.endsWith(UNFINISHED) ? ABANDONED_MILLISECONDS : UNUSED_MILLISECONDS;
    if (isOutdated || Date.now() - (await stat(path)).mtimeMs > lifetime) await rm(path, { force: true });
  }
}

async function keep(path: string, backend: Backend, parts: Parts, signal?: AbortSignal): Promise<void> {
  const temporary = `${path}.${randomUUID()}${UNFINISHED}`; // another process may be making it too
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(temporary, downloaded(backend, parts), { signal });
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

export function withPackedCache(model: StoredModel, { onNotice, signal }: OpenOptions): StoredModel {
  const { quantizedFrom: stamps, config } = model;
  if (!stamps || new Layout(config).parameterCount < FEWEST_PARAMETERS) return model;
  const folder = join(cacheFolder(), "int8");
  // Where the model lies, and what it is now.
  const name = `${fingerprint(...stamps.map(({ path }) => path))}-${fingerprint(stamps, config)}`;
  const pathFor = ({ packing }: Backend): string => join(folder, `${name}-${fingerprint(packing, VERSION)}.packed`);
  const cache: PackedCache = {
    async restore(backend, bytes) {
      const address = await restore(pathFor(backend), backend, bytes);
      await prune(folder, name).catch(() => {});
      return address;
    },
    keep: (backend, parts) =>
      keep(pathFor(backend), backend, parts, signal).catch((error: unknown) => {
        if (signal?.aborted || codeOf(error) === undefined) throw error;
        onNotice?.(
          `${folder} cannot be written (${codeOf(error)}), so every start will quantise ${model.name} again. Name another folder in DRAGOMAN_CACHE.`,
        );
      }),
  };
  const quantizing = stoppable(model, signal);
  return {
    ...model,
    cache,
    readWeights: (take, wanted) => (wanted === "int8" ? quantizing : model).readWeights(take, wanted),
  };
}
