import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { TestContext } from "vitest";
import { need } from "./peers.ts";
import { PAIRS, SMALL } from "./runs.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** By Debian's names. */
export const LAUNCHERS = {
  "Open MPI": [
    "mpirun.openmpi",
    "--allow-run-as-root",
    "--oversubscribe",
    "--bind-to",
    "none",
    "--mca",
    "mpi_yield_when_idle",
    "1",
  ],
  MPICH: ["mpirun.mpich"],
};

export function needPrograms(context: TestContext, ...programs: string[]): void {
  for (const program of programs)
    need(context, spawnSync("which", [program]).status === 0, `${program} is not installed`);
}

/** Writes a corpus and settings into the folder, and gives the command that trains on them. */
export function trainingIn(folder: string): (out: string, flags?: string) => string[] {
  writeFileSync(join(folder, "corpus.tsv"), PAIRS.map((pair) => `${pair.join("\t")}\n`).join(""));
  // With a larger epsilon, Adam does not magnify the rounding of gradients that are nearly 0.
  writeFileSync(
    join(folder, "run.json"),
    JSON.stringify({ ...SMALL, dropout: 0, attentionDropout: 0, adamEpsilon: 1e-4, validation: false }),
  );
  return (out, flags = "") => [
    ...[process.execPath, MAIN, "train", join(folder, "corpus.tsv"), "--config", join(folder, "run.json")],
    ...["--out", join(folder, out), ...`--device cpu --threads 1 ${flags}`.trim().split(" ")],
  ];
}

export function launch([program, ...words]: readonly string[], env: Record<string, string> = {}) {
  const child = spawn(program, words, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 300_000,
  });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      printed += text;
    });
  }
  return {
    child,
    printed: () => printed,
    ended: once(child, "exit").then(([status]) => sleep(50, undefined).then(() => ({ status, printed }))),
  };
}

/** The processes that train in this folder, by rank. */
export function ranksOf(out: string): number[] {
  const pids: number[] = [];
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
      if (words[1] !== MAIN || !words.includes(out)) continue;
      const rank = /\0(?:OMPI_COMM_WORLD|PMI)_RANK=(\d+)/.exec(
        `\0${readFileSync(`/proc/${pid}/environ`, "utf8")}`,
      )?.[1];
      pids[Number(rank)] = Number(pid);
    } catch {
      // It has just ended.
    }
  }
  return pids;
}

export async function until(isMet: () => boolean): Promise<void> {
  while (!isMet()) await sleep(50);
}

export const newestCheckpoint = (out: string): number =>
  Math.max(
    0,
    ...(existsSync(join(out, "checkpoints")) ? readdirSync(join(out, "checkpoints")) : []).map((name) =>
      Number(/^step-(\d+)$/.exec(name)?.[1] ?? 0),
    ),
  );
