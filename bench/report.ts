import { formatNumber } from "../src/base/wording.ts";
import { type Contender, IN_FLOAT32 } from "./contenders.ts";
import { type Job, type Timing, timedTokens } from "./job.ts";

/** Prints the CPU benchmark's figures. Dragoman is the first contender. */
export function report(contenders: readonly Contender[], results: readonly Timing[][], job: Job): void {
  const tokens = timedTokens(job, "target");
  const rate = (seconds: number): string => formatNumber(tokens / seconds);
  const medians = results.map((rounds) => rounds[Math.floor(rounds.length / 2)]);
  const [ours, ...theirs] = medians.filter((_, i) => contenders[i] !== IN_FLOAT32);
  for (const [i, { seconds, peakBytes, lastLoss, version }] of medians.entries()) {
    const range = `(${rate(results[i][results[i].length - 1].seconds)} to ${rate(results[i][0].seconds)})`;
    const figures = `${rate(seconds).padStart(7)} tokens/s ${range.padEnd(19)} ${formatNumber(peakBytes / 2 ** 20).padStart(6)} MiB`;
    console.log(`  ${contenders[i].name.padEnd(39)}${figures}  loss ${lastLoss.toFixed(2)}  ${version}`);
  }
  const kernels = Object.entries(ours.kernelSeconds ?? {}).sort(([, a], [, b]) => b - a);
  const [, inProducts = 0] = kernels.find(([name]) => name.startsWith("multiply")) ?? [];
  console.log(`  ${"Dragoman's matrix products alone".padEnd(39)}${rate(inProducts).padStart(7)} tokens/s`);
  const outside = kernels.reduce((left, [, seconds]) => left - seconds, ours.seconds);
  const shares = [...kernels, ["outside kernels", outside] as const].map(
    ([name, seconds]) => `${name} ${((100 * seconds) / ours.seconds).toFixed(1)}%`,
  );
  console.log(`  Time: ${shares.join(", ")}`);
  if (theirs.length === 0) {
    console.log("  PyTorch was skipped.");
    return;
  }
  const speed = Math.min(...theirs.map(({ seconds }) => seconds)) / ours.seconds;
  const memory = ours.peakBytes / Math.min(...theirs.map(({ peakBytes }) => peakBytes));
  console.log(`  Speed: ${speed.toFixed(2)}x PyTorch's fastest. Peak memory: ${memory.toFixed(2)}x PyTorch's least.`);
}
