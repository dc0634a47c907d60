import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";

/** A pass of 2,048 tokens has too few rows to share among more. */
const MOST_DEFAULT_THREADS = 16;

/** The cores' worth of time in a cgroup's `cpu.max`, which holds "200000 100000" or "max 100000". */
export function coresInQuota(cpuMax: string): number {
  const [quota, period] = cpuMax.trim().split(" ").map(Number);
  return quota > 0 && period > 0 ? Math.ceil(quota / period) : Infinity;
}

/** A container sees all of its host's cores, and threads beyond its quota would only use that up by waiting. */
export function usableCores(): number {
  try {
    return Math.min(availableParallelism(), coresInQuota(readFileSync("/sys/fs/cgroup/cpu.max", "utf8")));
  } catch {
    return availableParallelism();
  }
}

export const defaultThreads = (): number => Math.min(MOST_DEFAULT_THREADS, usableCores());
