/**
 * Starts the built node-worker.ts from the bytecode that V8 made of it in an earlier run, which spares a start a sixth
 * of its work. `module.enableCompileCache` needs Node 22, and would change the program round a library.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { parentPort } from "node:worker_threads";
import { crc32 } from "node:zlib";
import { cacheFolder, fingerprint } from "../backends/sources.ts";
import type { ToWorker } from "./messages.ts";

const CHECKSUM_BYTES = 4;
/** A run that compiled this much more than was kept is worth keeping. */
const GROWTH = 1.05;

/** One function expression. */
const filename = fileURLToPath(new URL("node-worker.cjs", import.meta.url));
const path = join(cacheFolder(), "bytecode", fingerprint(filename, process.versions.v8, process.arch));

/** V8 would run bytecode that is damaged, or that of another source of the same length, so one checksum covers both. */
function kept(sourceChecksum: number): Buffer | undefined {
  try {
    const file = readFileSync(path);
    const bytecode = file.subarray(CHECKSUM_BYTES);
    return file.readUInt32LE() === crc32(bytecode, sourceChecksum) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function compile(): { script: Script; sourceChecksum: number; keptBytes: number } {
  const source = readFileSync(filename);
  const sourceChecksum = crc32(source);
  const cachedData = kept(sourceChecksum);
  const script = new Script(source.toString(), { filename, cachedData });
  return { script, sourceChecksum, keptBytes: cachedData && !script.cachedDataRejected ? cachedData.length : 0 };
}

const { script, sourceChecksum, keptBytes } = compile();

function keep(): void {
  try {
    const bytecode = script.createCachedData();
    if (bytecode.length < GROWTH * keptBytes) return;
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32LE(crc32(bytecode, sourceChecksum));
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, Buffer.concat([checksum, bytecode]));
  } catch {
    // Then the next start compiles too.
  }
}

// Functions are compiled when they are first called, so the end of a run has the most. Not every run is ended.
parentPort?.on("message", ({ kind }: ToWorker) => kind === "close" && keep());
script.runInThisContext()(createRequire(import.meta.url), import.meta.url);
if (keptBytes === 0) keep();
