/** Dragoman's side of the benchmark: whole training steps, as `train` takes them, with a clock round each kernel. */
import { text } from "node:stream/consumers";
import type { Backend } from "../src/backends/backend.ts";
import { openBackend } from "../src/backends/devices.ts";
import type { Kernels } from "../src/backends/kernels.ts";
import { initialize } from "../src/model/initialize.ts";
import { Learner } from "../src/train/learner.ts";
import type { Job, Timing } from "./job.ts";

function withClocks(backend: Backend, seconds: Map<string, number>): Backend {
  const timed = Object.entries(backend.kernels).map(([name, kernel]: [string, (...given: unknown[]) => void]) => [
    name,
    (...given: unknown[]): void => {
      const started = performance.now();
      kernel(...given);
      seconds.set(name, (seconds.get(name) ?? 0) + (performance.now() - started) / 1000);
    },
  ]);
  return { ...backend, kernels: Object.fromEntries(timed) as Kernels };
}

const { settings, threads, warmUp, batches }: Job = JSON.parse(await text(process.stdin));
const kernelSeconds = new Map<string, number>();
const backend = withClocks(await openBackend({ device: "cpu", threads }), kernelSeconds);
const learner = new Learner(backend, settings);
initialize(backend, learner.layout, learner.buffers.weights, settings.seed);

let started = 0;
let lastLoss = Number.NaN;
for (const [i, pairs] of batches.entries()) {
  if (i === warmUp) {
    kernelSeconds.clear();
    started = performance.now();
  }
  const batch = pairs.map(([source, target]) => ({ source: Int32Array.from(source), target: Int32Array.from(target) }));
  lastLoss = (await learner.step(batch, i + 1, settings.learningRate)).loss;
}

const timing: Timing = {
  version: backend.description,
  seconds: (performance.now() - started) / 1000,
  lastLoss,
  peakBytes: 1024 * process.resourceUsage().maxRSS,
  kernelSeconds: Object.fromEntries(kernelSeconds),
};
console.log(JSON.stringify(timing));
backend.dispose();
