/** The command line's time and peak memory from raw text to its first step. It reads the peak from Linux's /proc. */
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DragomanError } from "../../src/base/errors.ts";
import { formatNumber } from "../../src/base/wording.ts";
import { compileKernels, type Setup, secondsSince, startTraining } from "./setup.ts";

async function measure(stem: string, { pair, threads, vocabSize, folder }: Setup): Promise<number> {
  const out = join(folder, "run");
  const started = performance.now();
  const child = startTraining([
    stem,
    "--out",
    out,
    `--pair=${pair}`,
    `--threads=${threads}`,
    `--vocab-size=${vocabSize}`,
  ]);
  const ended = once(child, "exit");
  for await (const line of createInterface(child.stderr)) {
    const seconds = secondsSince(started);
    console.log(`  ${seconds.toFixed(1).padStart(6)} s  ${line.slice(0, 110)}`);
    if (!line.includes("tokens/s")) continue;
    const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]);
    console.log(`  First step after ${seconds.toFixed(1)} s, with at most ${formatNumber(peak / 1024)} MiB.`);
    child.kill("SIGKILL");
    await ended;
    rmSync(out, { recursive: true });
    return seconds;
  }
  throw new DragomanError("The run ended before its first step.");
}

export async function firstStep(setup: Setup): Promise<void> {
  compileKernels();
  const times: number[] = [];
  for (const stem of setup.stems) {
    console.log(`${stem}, with an empty cache`);
    times.push(await measure(stem, setup));
    console.log(`${stem}, in another folder`);
    await measure(stem, setup);
  }
  if (times.length === 2) console.log(`The second text took ${(times[1] / times[0]).toFixed(1)}x the first's time.`);
}
