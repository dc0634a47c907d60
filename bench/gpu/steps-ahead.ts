/** Times training as src/train/loop.ts runs it on a GPU: a step's loss is read only once the next step is queued. */

import { cardOf } from "../../src/backends/cuda/backend.ts";
import type { Card } from "../../src/backends/cuda/card.ts";
import type { Example } from "../../src/model/loss.ts";
import type { Learner, StepResult } from "../../src/train/step/learner.ts";
import type { AheadTiming, Job } from "../job.ts";
import { countDriverCalls, profileKernels } from "./profile.ts";

const PROFILED_STEPS = 5;

function bytesInUse(card: Card | undefined): number {
  if (!card) return 1024 * process.resourceUsage().maxRSS;
  const { freeBytes, totalBytes } = card.memory();
  return totalBytes - freeBytes;
}

export async function timeAhead(learner: Learner, batches: Example[][], job: Job, count: number): Promise<AheadTiming> {
  let step = 0;
  async function lap(some: readonly Example[][]): Promise<{ seconds: number; queueMs: number; loss: number }> {
    const started = performance.now();
    let queueMs = 0;
    let unread: (() => StepResult) | undefined;
    for (const batch of some) {
      const before = performance.now();
      const queued = await learner.queueStep(batch, ++step, job.settings.learningRate);
      queueMs += (performance.now() - before) / some.length;
      unread?.();
      unread = queued;
    }
    const loss = unread?.().loss ?? Number.NaN;
    return { seconds: (performance.now() - started) / 1000, queueMs, loss };
  }

  const { backend } = learner;
  const card = cardOf(backend);
  const timed = batches.slice(job.warmUp);
  await lap(batches.slice(0, job.warmUp));
  const laps = [];
  for (let i = 0; i < count; i++) laps.push(await lap(timed));
  const peakBytes = bytesInUse(card);
  const { seconds, queueMs } = laps.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(count / 2)];

  const alone = [];
  for (const batch of timed) alone.push((await lap([batch])).queueMs);
  const calls = card ? await countDriverCalls(card, () => lap(timed)) : {};
  const driverCalls = Object.fromEntries(Object.entries(calls).map(([name, total]) => [name, total / timed.length]));
  const profiled = timed.slice(0, PROFILED_STEPS);
  const kernels = await profileKernels(backend, profiled.length, () => lap(profiled));
  return {
    ...{ version: backend.description, seconds, lastLoss: laps[count - 1].loss, peakBytes },
    lapSeconds: laps.map((each) => each.seconds),
    step: { queueMs, hostMs: alone.reduce((sum, ms) => sum + ms) / alone.length, driverCalls, kernels },
  };
}
