/** Runs the GPU checks. Each one's result is printed at once, so that a crash loses none before it. */
import { text } from "node:stream/consumers";
import type { Backend } from "../../../src/backends/backend.ts";
import { openBackend, type Precision } from "../../../src/backends/devices.ts";
import { messageOf } from "../../../src/errors.ts";
import { GPU_CHECKS } from "../../../test/cuda/checks.ts";
import type { BenchDevice } from "../../job.ts";

export interface ChecksJob {
  readonly device: BenchDevice;
  readonly only: string;
}

export interface CheckResult {
  readonly name: string;
  readonly passed: boolean;
  /** The measured figure, or the failure. */
  readonly outcome: string;
  readonly seconds: number;
}

const { device, only }: ChecksJob = JSON.parse(await text(process.stdin));
const open = (precision: Precision): Promise<Backend> => openBackend({ device, precision });
const possible = GPU_CHECKS.filter(({ name }) => device === "cuda" || !name.includes("bfloat16"));

for (const check of possible.filter(({ name }) => name.includes(only))) {
  const started = performance.now();
  const ending = await check.run(open).then(
    (outcome) => ({ passed: true, outcome }),
    (error: unknown) => ({ passed: false, outcome: messageOf(error) }),
  );
  const result: CheckResult = { name: check.name, ...ending, seconds: (performance.now() - started) / 1000 };
  console.log(JSON.stringify(result));
}
