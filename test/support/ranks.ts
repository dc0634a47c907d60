import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type TestContext, vi } from "vitest";
import { need } from "./peers.ts";
import { PAIRS, SMALL } from "./runs.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Debian has only version 4. */
export const OPEN_MPI_5 = process.env.DRAGOMAN_OPEN_MPI_5;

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

/** Far longer than any job here takes, even on a busy machine. */
const MOST_MILLISECONDS = 180_000;

export const until = (isMet: () => boolean) => vi.waitUntil(isMet, MOST_MILLISECONDS);

export function launch([program, ...words]: readonly string[], env: Record<string, string> = {}) {
  const child = spawn(program, words, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    // A launcher that is stuck in its own shutdown heeds no other signal.
    ...{ timeout: MOST_MILLISECONDS, killSignal: "SIGKILL" },
  });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      printed += text;
    });
  }
  const ended = once(child, "exit").then(async ([status]) => {
    await sleep(50);
    if (child.killed) throw new Error(`${program} never ended. It printed: ${printed}`);
    return { status, printed };
  });
  return {
    printed: () => printed,
    ended,
    /** Waits for what the job is to bring about, and fails if it ends first. */
    async reaches(isMet: () => boolean): Promise<void> {
      await until(() => isMet() || child.exitCode !== null || child.signalCode !== null);
      if (!isMet()) throw new Error(`${program} ended too soon. It printed: ${(await ended).printed}`);
    },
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

export const newestCheckpoint = (out: string): number =>
  Math.max(
    0,
    ...(existsSync(join(out, "checkpoints")) ? readdirSync(join(out, "checkpoints")) : []).map((name) =>
      Number(/^step-(\d+)$/.exec(name)?.[1] ?? 0),
    ),
  );
