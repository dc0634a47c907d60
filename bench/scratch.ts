import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DragomanError } from "../src/base/errors.ts";

/** Runs a benchmark with an empty folder, which is then removed. A wrong command line or a miss gets one message. */
export async function inScratchFolder(run: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "dragoman-bench-"));
  try {
    await run(folder);
  } catch (error) {
    if (!(error instanceof DragomanError)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
