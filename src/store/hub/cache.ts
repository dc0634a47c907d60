/**
 * The cache that Hugging Face's clients share. Files lie in blobs/ under their hashes, snapshots/COMMIT/ links to them
 * by name, and refs/main names the commit. .no_exist/COMMIT/ and trees/COMMIT.json tell which files the Hub lacks.
 */
import { createHash, randomUUID } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { copyFile, link, mkdir, readdir, readFile, readlink, rm, stat, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { renameWhenFree, UNFINISHED, writeFailure } from "../../files/atomic.ts";
import { fieldOf } from "../../files/contents.ts";
import { hubCacheFolder } from "./environment.ts";
import { type SizedFile, totalSize, weightsAmong } from "./weights.ts";

/** A download that nobody has taken up again within a week is given up. */
const ABANDONED_MILLISECONDS = 7 * 24 * 3_600_000;
const LICENCE_FILE = "dragoman-licence.txt";

/** "owner/model" */
export const isHubName = (name: string): boolean => /^\w[\w.-]{0,95}\/\w[\w.-]{0,95}$/.test(name);

/** The name of a commit or a blob. */
export const isHash = (text: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);

/** A file's name that cannot lead out of its folder. */
export const isPlainName = (name: string): boolean => /^\w[^/\\:]*$/.test(name);

/** The hash is SHA-256 for a large file, and Git's SHA-1 for a small one. */
export async function hasHash(path: string, hash: string): Promise<boolean> {
  try {
    const { size } = await stat(path);
    const found = hash.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`);
    for await (const bytes of createReadStream(path, { highWaterMark: 2 ** 20 })) found.update(bytes);
    return found.digest("hex") === hash;
  } catch {
    return false;
  }
}

export const textIn = async (path: string): Promise<string> => (await readFile(path, "utf8").catch(() => "")).trim();

export const jsonIn = (path: string): Promise<unknown> =>
  textIn(path)
    .then(JSON.parse)
    .catch(() => undefined);

export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

export const cacheFailure = (path: string, error: unknown): unknown =>
  writeFailure(path, error, "Set HF_HUB_CACHE to a folder that can be written");

/** As `createAtomically`, but several processes may be making the same file. */
async function place(path: string, make: (temporary: string) => Promise<void>): Promise<void> {
  const temporary = `${path}.${randomUUID()}${UNFINISHED}`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await make(temporary);
    await renameWhenFree(temporary, path);
  } catch (error) {
    throw cacheFailure(path, error);
  } finally {
    await rm(temporary, { force: true }).catch(() => {});
  }
}

export const placeText = (path: string, text: string): Promise<void> =>
  place(path, (temporary) => writeFile(temporary, text));

/** Of all the models that any client has put in the cache, whole or not. */
export async function cachedNames(): Promise<string[]> {
  const folders = (await namesIn(hubCacheFolder())).filter((folder) => folder.startsWith("models--"));
  return folders.map((folder) => folder.slice("models--".length).replace("--", "/")).filter(isHubName);
}

export class ModelCache {
  readonly path: string;

  constructor(readonly name: string) {
    this.path = join(hubCacheFolder(), `models--${name.replace("/", "--")}`);
  }

  snapshot(commit: string): string {
    return join(this.path, "snapshots", commit);
  }

  blob(hash: string): string {
    return join(this.path, "blobs", hash);
  }

  /** Python's client locks the same file while it fetches that blob. */
  lockFile(hash: string): string {
    return join(dirname(this.path), ".locks", basename(this.path), `${hash}.lock`);
  }

  async commit(): Promise<string | undefined> {
    const text = await textIn(join(this.path, "refs", "main"));
    return isHash(text) ? text : undefined;
  }

  setCommit(commit: string): Promise<void> {
    return placeText(join(this.path, "refs", "main"), commit);
  }

  /** As the Hub gave it when Dragoman fetched the model. */
  async licence(): Promise<string | undefined> {
    return (await textIn(join(this.path, LICENCE_FILE))) || undefined;
  }

  setLicence(licence: string): Promise<void> {
    return placeText(join(this.path, LICENCE_FILE), licence);
  }

  async files(commit: string): Promise<SizedFile[]> {
    const files: SizedFile[] = [];
    for (const name of await namesIn(this.snapshot(commit))) {
      const found = await stat(join(this.snapshot(commit), name)).catch(() => undefined);
      if (found) files.push({ name, size: found.size });
    }
    return files;
  }

  /** The size of the weights, or 0 unless all of them are here. */
  async cachedBytes(): Promise<number> {
    const commit = await this.commit();
    return commit ? totalSize(weightsAmong(await this.files(commit))) : 0;
  }

  /** Whether the file still has the hash that it was stored under. A copy does not tell that hash. */
  async isSurelyWhole(commit: string, file: string): Promise<boolean> {
    const path = join(this.snapshot(commit), file);
    const hash = basename(await readlink(path).catch(() => ""));
    return isHash(hash) && hasHash(path, hash);
  }

  async isKnownAbsent(commit: string, file: string): Promise<boolean> {
    if (!isPlainName(file) || existsSync(join(this.path, ".no_exist", commit, file))) return true;
    const listed = fieldOf(await jsonIn(join(this.path, "trees", `${commit}.json`)), "files");
    return listed !== undefined && fieldOf(listed, file) === undefined;
  }

  /** It only saves a question to the Hub, so a cache that cannot be written is no fault. */
  async markAbsent(commit: string, file: string): Promise<void> {
    if (isPlainName(file)) await placeText(join(this.path, ".no_exist", commit, file), "").catch(() => {});
  }

  /** Most Windows machines allow only hard links, and some disks allow none. */
  link(commit: string, file: string, hash: string): Promise<void> {
    const [snapshot, blob] = [this.snapshot(commit), this.blob(hash)];
    return place(join(snapshot, file), (temporary) =>
      symlink(relative(snapshot, blob), temporary)
        .catch(() => link(blob, temporary))
        .catch(() => copyFile(blob, temporary)),
    );
  }

  async removeAbandoned(wanted: readonly string[]): Promise<void> {
    for (const name of await namesIn(join(this.path, "blobs"))) {
      if (!name.endsWith(UNFINISHED) || wanted.includes(basename(name, UNFINISHED))) continue;
      if (Date.now() - (await stat(this.blob(name))).mtimeMs > ABANDONED_MILLISECONDS) await rm(this.blob(name));
    }
  }
}
