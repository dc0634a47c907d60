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
export function usableCores(visible: number = availableParallelism()): number {
  try {
    return Math.min(visible, coresInQuota(readFileSync("/sys/fs/cgroup/cpu.max", "utf8")));
  } catch {
    return visible;
  }
}

export const defaultThreads = (cores: number = usableCores()): number => Math.min(MOST_DEFAULT_THREADS, cores);

/** Such as "0-7,16-23". Nothing, where the system does not say. */
export function allowedCores(): string | undefined {
  try {
    return /^Cpus_allowed_list:\s*(.*)/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1];
  } catch {
    return undefined;
  }
}
