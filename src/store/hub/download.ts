/** A model on the Hub as a folder whose files are fetched when they are opened, so that no others are. */
import { createHash, type Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { DragomanError } from "../../errors.ts";
import { formatNumber } from "../../wording.ts";
import { diskFolder } from "../disk-folder.ts";
import type { Folder } from "../folder.ts";
import type { OpenOptions } from "../stored-model.ts";
import type { ModelCache } from "./cache.ts";
import { findOnHub, type HubFile } from "./client.ts";

const MILLISECONDS_BETWEEN_NOTICES = 3000;

const startHash = ({ hash, size }: HubFile): Hash =>
  hash.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`);

const formatSize = (bytes: number): string =>
  bytes < 1e6 ? `${formatNumber(Math.ceil(bytes / 1e3))} kB` : `${formatNumber(bytes / 1e6)} MB`;

async function isWhole(path: string, file: HubFile): Promise<boolean> {
  const hash = startHash(file);
  try {
    for await (const bytes of createReadStream(path)) hash.update(bytes);
  } catch {
    return false;
  }
  return hash.digest("hex") === file.hash;
}

export async function downloadingFolder(
  name: string,
  cache: ModelCache,
  { signal, onNotice }: OpenOptions,
): Promise<Folder & { commit: string }> {
  const { commit, files, download } = await findOnHub(name, signal);

  async function save(file: HubFile, path: string): Promise<void> {
    const [hash, handle] = [startHash(file), await open(path, "w")];
    let [done, noticedAt] = [0, -Infinity];
    try {
      for await (const bytes of download(file)) {
        if (performance.now() - noticedAt > MILLISECONDS_BETWEEN_NOTICES) {
          const share = done === 0 ? "" : `${Math.floor((100 * done) / file.size)}% of `;
          onNotice?.(`Downloading ${name}/${file.name}: ${share}${formatSize(file.size)}`);
          noticedAt = performance.now();
        }
        hash.update(bytes);
        done += bytes.length;
        if (done > file.size) break;
        await handle.writeFile(bytes);
      }
      await handle.sync();
    } finally {
      await handle.close();
    }
    if (hash.digest("hex") !== file.hash) {
      const fault = done < file.size ? "was interrupted" : "does not match its checksum";
      throw new DragomanError(`The download of ${name}/${file.name} ${fault}. Check the connection, and try again.`);
    }
  }

  const [snapshot, ready] = [diskFolder(cache.snapshot(commit)), new Set<string>()];
  return {
    name,
    commit,
    has: async (file) => files.has(file),
    async open(fileName) {
      const file = files.get(fileName);
      if (file && !ready.has(fileName)) {
        if (!(await isWhole(cache.blob(file.hash), file))) await cache.addBlob(file.hash, (path) => save(file, path));
        await cache.link(commit, fileName, file.hash);
        ready.add(fileName);
      }
      return snapshot.open(fileName);
    },
  };
}
