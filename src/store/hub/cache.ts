/**
 * The cache that Hugging Face's clients share. Files lie in blobs/ under their hashes, snapshots/COMMIT/ links to them
 * by name, and refs/main names the commit.
 */
import { randomUUID } from "node:crypto";
import { copyFile, mkdir, readdir, readFile, rm, stat, symlink, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { renameWhenFree, UNFINISHED, writeFailure } from "../../files/atomic.ts";

/** A download that has been silent for longer than this was killed. */
const ABANDONED_MILLISECONDS = 10 * 60_000;

/** The name of a commit or a blob. */
export const isHash = (text: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);

const pathIn = (variable: string): string | undefined => process.env[variable]?.replace(/^~(?=$|[\\/])/, homedir());

const hubHome = (): string =>
  pathIn("HF_HOME") || join(pathIn("XDG_CACHE_HOME") || join(homedir(), ".cache"), "huggingface");

/** From the environment, or where `hf auth login` left it. */
export async function accessToken(): Promise<string | undefined> {
  const file = pathIn("HF_TOKEN_PATH") || join(hubHome(), "token");
  return (process.env.HF_TOKEN || (await readFile(file, "utf8").catch(() => ""))).trim() || undefined;
}

/** As `createAtomically`, but several processes may be making the same file. */
async function place(path: string, make: (temporary: string) => Promise<void>): Promise<void> {
  const temporary = `${path}.${randomUUID()}${UNFINISHED}`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await make(temporary);
    await renameWhenFree(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw writeFailure(path, error);
  }
}

export class ModelCache {
  readonly path: string;

  constructor(name: string) {
    const root = pathIn("HF_HUB_CACHE") || pathIn("HUGGINGFACE_HUB_CACHE") || join(hubHome(), "hub");
    this.path = join(root, `models--${name.replace("/", "--")}`);
  }

  snapshot(commit: string): string {
    return join(this.path, "snapshots", commit);
  }

  blob(hash: string): string {
    return join(this.path, "blobs", hash);
  }

  async commit(): Promise<string | undefined> {
    const text = (await readFile(join(this.path, "refs", "main"), "utf8").catch(() => "")).trim();
    return isHash(text) ? text : undefined;
  }

  setCommit(commit: string): Promise<void> {
    return place(join(this.path, "refs", "main"), (temporary) => writeFile(temporary, commit));
  }

  async addBlob(hash: string, write: (temporary: string) => Promise<void>): Promise<void> {
    await this.removeAbandoned().catch(() => {});
    await place(this.blob(hash), write);
  }

  /** Where links are not allowed, as on most Windows machines, it copies. */
  link(commit: string, file: string, hash: string): Promise<void> {
    const [snapshot, blob] = [this.snapshot(commit), this.blob(hash)];
    return place(join(snapshot, file), (temporary) =>
      symlink(relative(snapshot, blob), temporary).catch(() => copyFile(blob, temporary)),
    );
  }

  private async removeAbandoned(): Promise<void> {
    const blobs = join(this.path, "blobs");
    for (const name of (await readdir(blobs)).filter((file) => file.endsWith(UNFINISHED))) {
      const path = join(blobs, name);
      if (Date.now() - (await stat(path)).mtimeMs > ABANDONED_MILLISECONDS) await rm(path);
    }
  }
}
