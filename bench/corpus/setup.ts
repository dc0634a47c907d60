import { type ChildProcessByStdio, execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";

export interface Setup {
  /** Of parallel files. */
  readonly stems: readonly string[];
  readonly pair: string;
  readonly threads: number;
  readonly vocabSize: number;
  /** Empty, and removed at the end. It holds the cache too. */
  readonly folder: string;
}

const MAIN = join(PACKAGE_FOLDER, "dist/cli/main.js");

export const startTraining = (words: readonly string[]): ChildProcessByStdio<null, null, Readable> =>
  spawn(process.execPath, [MAIN, "train", ...words], { stdio: ["ignore", "ignore", "pipe"] });

/** So that the empty cache does not add the compiler's time to a run's. */
export function compileKernels(): void {
  execFileSync(process.execPath, [MAIN, "doctor"], { stdio: "ignore" });
}

export const secondsSince = (started: number): number => (performance.now() - started) / 1000;
