import type { Backend } from "../../src/backends/backend.ts";
import { cardOf } from "../../src/backends/cuda/backend.ts";
import { loadNccl, NcclSums, newNcclId } from "../../src/backends/cuda/nccl.ts";
import { messageOf } from "../../src/base/errors.ts";
import { copier, copies } from "./copying.ts";
import { NotTried } from "./not-tried.ts";

/**
 * Against a plain run. A real NCCL can have one rank here. The stand-in's ranks are all alike, so it can have more, on
 * batches that repeat themselves as often.
 */
export async function checkNccl(gpu: Backend, ranks = 1): Promise<string> {
  const [card, nccl] = [cardOf(gpu), await loadNccl().catch(messageOf)];
  if (!card || typeof nccl === "string") throw new NotTried(card ? String(nccl) : "this device is not a GPU");
  const sums = new NcclSums(card, nccl, newNcclId(nccl), 0, ranks);
  const shape = { encoderLayers: 2, dropout: 0, attentionDropout: 0, clipNorm: 0 };
  // Small buckets, so that sums start during the backward pass.
  const learners = [copier(gpu, shape, undefined, Object.assign(sums, { bucketNumbers: 1000 })), copier(gpu, shape)];
  let largest = 0;
  for (let step = 1; step <= 4; step++) {
    const batch = Array.from({ length: ranks }, () => copies(step, [3, 9, 5])).flat();
    const [actual, expected] = [await learners[0].step(batch, step, 0.002), await learners[1].step(batch, step, 0.002)];
    for (const key of ["loss", "gradientNorm"] as const)
      largest = Math.max(largest, Math.abs(actual[key] / expected[key] - 1));
  }
  const limit = gpu.working === "float32" ? 1e-3 : 0.05;
  if (!(largest <= limit))
    throw new Error(`With NCCL the loss or the gradient's norm is off by ${largest.toPrecision(2)}`);
  return `${sums.transport}, largest relative difference ${largest.toExponential(0)}`;
}
