/** Subwords and ids that runs share. Nothing depends on it: whatever is missing or damaged is made again. */
import { createHash, type Hash, randomUUID } from "node:crypto";
import { mkdir, readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "../../backends/sources.ts";
import { codeOf, DragomanError } from "../../base/errors.ts";
import { giveWay } from "../../base/pacing.ts";
import { VERSION } from "../../base/version.ts";
import { renameWhenFree, UNFINISHED } from "../../files/atomic.ts";
import { BlockFile } from "../../files/block-file.ts";

const MOST_BYTES = 10 * 2 ** 30;
const MOST_UNUSED_MILLISECONDS = 30 * 24 * 3600 * 1000;

/** The names of entries, whole or not. Nothing else in the folder is ever removed. */
const ENTRY = /^[0-9a-f]{64}\.(subwords|ids)\b/;

/** Names an entry after all that decides its contents. */
export function entryName(kind: "subwords" | "ids", ...ingredients: unknown[]): string {
  const hash = createHash("sha256").update(JSON.stringify([VERSION, ...ingredients]));
  return `${hash.digest("hex")}.${kind}`;
}

export function* blocksOf(file: BlockFile): Generator<Uint8Array> {
  for (let block = 0; block < file.length; block++) yield file.read(block);
}

const addBlock = (hash: Hash, block: Uint8Array): Hash => hash.update(`${block.length}\n`).update(block);

/** An entry is a block file whose last block is the SHA-256 of its name and the other blocks. */
export class CorpusCache {
  private readonly folder = join(cacheFolder(), "corpora");
  private writable = true;

  constructor(
    private readonly notify: (message: string) => void,
    private readonly signal?: AbortSignal,
    private readonly mostBytes = MOST_BYTES,
  ) {}

  /** The entry, if it is there and whole. While it is open, nothing that other processes do to the cache changes it. */
  async open(name: string): Promise<BlockFile | undefined> {
    const path = join(this.folder, name);
    let file: BlockFile | undefined;
    try {
      file = BlockFile.open(path);
      if (await this.isWhole(name, file)) {
        await utimes(path, new Date(), new Date()).catch(() => {}); // a cache that is only readable is still of use
        return file;
      }
      this.notify(`${path} is damaged, and will be made again.`);
    } catch {
      // Missing or unreadable, unless it was the signal.
    }
    file?.close();
    this.signal?.throwIfAborted();
    return undefined;
  }

  /** Each process writes a file of its own and renames it, so two that make the same entry do no harm. */
  async keep(name: string, blocks: Iterable<Uint8Array>): Promise<void> {
    if (!this.writable) return;
    const temporary = join(this.folder, `${name}.${randomUUID()}${UNFINISHED}`);
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await this.write(temporary, name, blocks);
      await renameWhenFree(temporary, join(this.folder, name));
      await this.trim(name);
    } catch (error) {
      await rm(temporary, { force: true }).catch(() => {});
      this.signal?.throwIfAborted();
      if (!(error instanceof DragomanError) && codeOf(error) === undefined) throw error;
      this.writable = false;
      this.notify(
        `${this.folder} is full or cannot be written, so a resume will encode the corpus again. ` +
          "To spare it that, name another folder in DRAGOMAN_CACHE.",
      );
    }
  }

  private async isWhole(name: string, file: BlockFile): Promise<boolean> {
    if (file.length === 0) return false;
    const checksum = file.pop();
    const hash = createHash("sha256").update(name);
    for (const block of blocksOf(file)) {
      addBlock(hash, block);
      await giveWay(this.signal);
    }
    return hash.digest().equals(checksum);
  }

  private async write(path: string, name: string, blocks: Iterable<Uint8Array>): Promise<void> {
    const file = BlockFile.create(path);
    try {
      const hash = createHash("sha256").update(name);
      for (const block of blocks) {
        addBlock(hash, block);
        file.append(block);
        await giveWay(this.signal);
      }
      file.append(hash.digest());
    } finally {
      file.close();
    }
  }

  /** Keeps the entries that were used last, and `newest` whatever its size. */
  private async trim(newest: string): Promise<void> {
    const entries: { name: string; size: number; mtimeMs: number }[] = [];
    for (const name of await readdir(this.folder)) {
      const found = ENTRY.test(name) && (await stat(join(this.folder, name)).catch(() => undefined));
      if (found) entries.push({ name, size: found.size, mtimeMs: found.mtimeMs });
    }
    let total = 0;
    for (const { name, size, mtimeMs } of entries.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
      total += size;
      const unwanted = total > this.mostBytes || Date.now() - mtimeMs > MOST_UNUSED_MILLISECONDS;
      if (unwanted && name !== newest) await rm(join(this.folder, name), { force: true });
    }
  }
}
