/** Fetches one file into the cache, going on from whatever an earlier try, or an earlier process, has left. */
import { randomUUID } from "node:crypto";
import { closeSync } from "node:fs";
import { mkdir, open, rm, stat, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DragomanError } from "../../base/errors.ts";
import { formatSize } from "../../base/wording.ts";
import { renameWhenFree, UNFINISHED } from "../../files/atomic.ts";
import { type Lock, tryLock } from "../../files/lock.ts";
import type { OpenOptions } from "../stored-model.ts";
import { cacheFailure, hasHash, type ModelCache } from "./cache.ts";
import type { HubFile, HubModel } from "./client.ts";
import { Setback } from "./failures.ts";
import { retrying } from "./retry.ts";

const WAITS = [1, 2, 4, 8, 16];
const MILLISECONDS_BETWEEN_NOTICES = 3000;
const MILLISECONDS_BETWEEN_LOCK_TRIES = 200;

export interface Download extends OpenOptions {
  readonly model: HubModel;
  readonly cache: ModelCache;
}

const sizeOf = async (path: string): Promise<number> => (await stat(path).catch(() => undefined))?.size ?? 0;

/** Refuses at once what would fill the disk after a long wait. */
async function checkRoom(files: readonly HubFile[], cache: ModelCache): Promise<void> {
  let needed = 0;
  for (const { hash, size } of files) {
    const blob = cache.blob(hash);
    if ((await sizeOf(blob)) !== size) needed += size - (await sizeOf(blob + UNFINISHED));
  }
  const disk = await statfs(cache.path).catch(() => undefined);
  // Some network disks claim to have no blocks at all.
  if (!disk?.blocks || disk.bavail * disk.bsize >= needed) return;
  throw new DragomanError(
    `${cache.name} needs ${formatSize(needed)} in ${dirname(cache.path)}, but only ${formatSize(disk.bavail * disk.bsize)} ` +
      "is free there. Make room, or set HF_HUB_CACHE to a folder on another disk.",
  );
}

async function awaitLock(file: HubFile, { cache, signal, onNotice }: Download): Promise<Lock> {
  const path = cache.lockFile(file.hash);
  await mkdir(dirname(path), { recursive: true });
  for (let tries = 0; ; tries++) {
    const lock = await tryLock(path);
    if (lock) return lock;
    if (tries === 0) onNotice?.(`Waiting for another program that is downloading ${cache.name}/${file.name}.`);
    await sleep(MILLISECONDS_BETWEEN_LOCK_TRIES);
    signal?.throwIfAborted();
  }
}

/** Makes the file at `path` as long as it should be. Says whether any of its bytes came from an earlier try. */
async function fill(path: string, file: HubFile, { model, cache, signal, onNotice }: Download): Promise<boolean> {
  const title = `${cache.name}/${file.name}`;
  let [done, noticedAt, isPieced] = [await sizeOf(path), -Infinity, true];

  async function attempt(): Promise<void> {
    const { position, bytes } = await model.read(file, done);
    [done, isPieced] = [position, position > 0];
    const handle = await open(path, isPieced ? "a" : "w");
    try {
      for await (const part of bytes) {
        if (performance.now() - noticedAt > MILLISECONDS_BETWEEN_NOTICES) {
          const share = done === 0 ? "" : `${Math.floor((100 * done) / file.size)}% of `;
          onNotice?.(`Downloading ${title}: ${share}${formatSize(file.size)}`);
          noticedAt = performance.now();
        }
        await handle.writeFile(part);
        done += part.length;
        if (done >= file.size) break;
      }
      await handle.sync();
    } finally {
      await handle.close();
    }
    if (done < file.size) throw new Setback("it ended early");
  }

  const failure = `The download of ${title} was interrupted`;
  if (done === 0 || done < file.size) {
    await retrying(attempt, { signal, onNotice, failure, waits: WAITS, progress: () => done });
  }
  return isPieced;
}

async function fetchWhole(path: string, file: HubFile, download: Download): Promise<void> {
  // The fault may lie in what was there before, so a file that was pieced together gets a second chance.
  for (let tries = 0; tries < 2; tries++) {
    const isPieced = await fill(path, file, download);
    if (await hasHash(path, file.hash)) return;
    await rm(path);
    if (!isPieced) break;
  }
  throw new DragomanError(
    `The download of ${download.cache.name}/${file.name} does not match its checksum. Check any proxy or mirror, and try again.`,
  );
}

/** Makes sure that the file's blob is whole. The disk must have room for all of `group`, of which it is one. */
export async function downloadBlob(file: HubFile, group: readonly HubFile[], download: Download): Promise<void> {
  const { cache, model } = download;
  const blob = cache.blob(file.hash);
  let lock: Lock | undefined;
  let own: string | undefined;
  try {
    lock = await awaitLock(file, download);
    if (await hasHash(blob, file.hash)) return;
    await mkdir(dirname(blob), { recursive: true });
    await cache.removeAbandoned(Array.from(model.files.values(), ({ hash }) => hash)).catch(() => {});
    await checkRoom(group, cache);
    // Where nothing can be locked, two processes must not write to one file.
    if (!lock.isExclusive) own = `${blob}.${randomUUID()}${UNFINISHED}`;
    const path = own ?? blob + UNFINISHED;
    await fetchWhole(path, file, download);
    await renameWhenFree(path, blob);
  } catch (error) {
    throw cacheFailure(blob, error);
  } finally {
    if (lock) closeSync(lock.descriptor);
    if (own) await rm(own, { force: true });
  }
}
