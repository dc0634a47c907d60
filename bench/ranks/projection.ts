/** What `base` would take on many GPUs. Nothing here runs on one: it is arithmetic on a measured step. */

import { formatNumber } from "../../src/base/wording.ts";
import { Layout } from "../../src/model/layout.ts";
import { Batches, shareOf } from "../../src/train/data/batches.ts";
import { packBatch, unpackBatch } from "../../src/train/ranks/messages.ts";
import { median } from "../quantile.ts";
import { settingsFor } from "../workloads.ts";

const STEP_TOKENS = 25_000;
/** Bytes a second through a ring: under half of an H100's NVLink within a host, and one 400 Gb/s port between hosts. */
const CLUSTERS = [
  { gpus: 8, linkBytes: 200e9 },
  { gpus: 64, linkBytes: 40e9 },
];

/** Rank 0 makes and packs the whole batch, and every rank unpacks it. That is timed here, on sentences of 28 tokens. */
function hostMilliseconds(batchTokens: number, gpus: number): number {
  const at = () => ({ source: new Int32Array(28), target: new Int32Array(28) });
  const batches = new Batches({ length: 100_000, at }, batchTokens, 1);
  const laps = Array.from({ length: 9 }, () => {
    const started = performance.now();
    shareOf(unpackBatch(packBatch(batches.from({ epoch: 0, index: 0 }).batch)), 0, gpus);
    return performance.now() - started;
  });
  return median(laps);
}

export function printProjection(stepMilliseconds: number): void {
  const bytes = 4 * new Layout(settingsFor({ preset: "base" })).parameterCount;
  console.log(
    `A projection for base, from ${stepMilliseconds} ms a step and ${formatNumber(bytes / 1e6)} MB of gradients, with no overlap:`,
  );
  for (const { gpus, linkBytes } of CLUSTERS) {
    const sum = (1000 * ((2 * (gpus - 1)) / gpus) * bytes) / linkBytes;
    for (const batchTokens of [STEP_TOKENS, STEP_TOKENS * gpus]) {
      const [work, host] = [(stepMilliseconds * batchTokens) / STEP_TOKENS / gpus, hostMilliseconds(batchTokens, gpus)];
      // The host works a step ahead of the cards.
      const step = Math.max(work + sum, host);
      const parts = `work ${work.toFixed(1)} + sum ${sum.toFixed(1)} ms, host ${host.toFixed(1)} ms`;
      const gain = (stepMilliseconds * batchTokens) / STEP_TOKENS / step;
      console.log(`  ${gpus} GPUs, ${formatNumber(batchTokens)} tokens a step: ${parts}; ${gain.toFixed(1)}x one GPU`);
    }
  }
}
