/** Files that a user asked for, which lie among the user's own. */
import type { Stats } from "node:fs";
import { mkdir, open, realpath, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { DragomanError } from "../base/errors.ts";
import { removingOnFailure, renameWhenFree, UNFINISHED, writeFailure } from "./atomic.ts";

export type Write = (contents: string | Uint8Array) => Promise<void>;

export const statOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

/** The same for every name of one file: through links of either kind, and on a disk that ignores letter case. */
export async function identityOf(path: string): Promise<string | undefined> {
  const found = await stat(path, { bigint: true }).catch(() => undefined);
  return found?.isFile() ? `${found.dev} ${found.ino}` : undefined;
}

/** Refuses, before any work is done, outputs that would destroy an input or that are folders. */
export async function checkOutputs(outputs: readonly string[], inputs: readonly string[]): Promise<void> {
  const named = new Map(await Promise.all(inputs.map(async (input) => [await identityOf(input), input] as const)));
  for (const output of outputs) {
    const identity = await identityOf(output);
    const input = identity && named.get(identity);
    if (input) {
      const what = input === output ? "is also an input" : `is the same file as the input ${input}`;
      throw new DragomanError(`${output} ${what}, which would be lost. Name another output.`);
    }
    if (!identity && (/[/\\]$/.test(output) || (await statOf(output))?.isDirectory())) {
      throw new DragomanError(`${output} is a folder. Name a file as the output.`);
    }
  }
}

/**
 * Whenever the process dies, the file is either as it was or complete. It keeps its permissions, and a link to it stays
 * a link. Writers that may run at once each need a `mark` of their own for the temporary file.
 */
export async function writeOutput(path: string, fill: (write: Write) => Promise<void>, mark = ""): Promise<void> {
  const old = await statOf(path);
  async function fillFile(name: string, isTemporary: boolean): Promise<void> {
    const file = await open(name, "w");
    try {
      if (old && isTemporary) await file.chmod(old.mode).catch(() => {}); // some disks have no permissions
      await fill((contents) => file.writeFile(contents));
      if (isTemporary) await file.sync();
    } finally {
      await file.close();
    }
  }
  // A device or a pipe cannot be replaced.
  if (old && !old.isFile()) return fillFile(path, false).catch((error) => Promise.reject(writeFailure(path, error)));
  const real = old ? await realpath(path) : path;
  await removingOnFailure(path, real + mark + UNFINISHED, async (temporary) => {
    await mkdir(dirname(real), { recursive: true });
    await fillFile(temporary, true);
    await renameWhenFree(temporary, real);
  });
}
