/** `dragoman translate` as a process of its own, with its time and its peak of memory. */
import { spawnSync } from "node:child_process";
import { BUILT_COMMAND } from "../file-flags.ts";

const REPORT = 'data:text/javascript,process.on("exit",()=>console.error("Peak",process.resourceUsage().maxRSS))';

export interface Run {
  readonly seconds: number;
  readonly peakMiB: number;
  /** Its last words, if it failed. */
  readonly faults: readonly string[];
}

export function translate(source: string, output: string, settings: readonly string[]): Run {
  const started = performance.now();
  const words = ["--import", REPORT, BUILT_COMMAND, "translate", source, "--out", output, ...settings];
  const { status, stderr } = spawnSync(process.execPath, words, { encoding: "utf8", maxBuffer: 2 ** 26 });
  return {
    seconds: (performance.now() - started) / 1000,
    peakMiB: Math.max(...Array.from(stderr.matchAll(/^Peak (\d+)$/gm), ([, kiB]) => Number(kiB) / 1024)),
    faults: status === 0 ? [] : stderr.trim().split("\n").slice(-6),
  };
}
