/** What a GPU must pass. No test runner is imported, so the same code runs on the stand-in for CUDA and on a card. */
import type { Backend } from "../../src/backends/backend.ts";
import type { Precision } from "../../src/backends/devices.ts";
import { ARCHITECTURES } from "../support/architectures.ts";
import { checkCaseTable, checkEqualBits, checkSelf } from "./kernel-checks.ts";
import { checkBaseSize, checkBeamSearch, checkGradients, checkGraphs, checkLossCurve, MARIAN } from "./model-checks.ts";
import { checkNccl } from "./nccl-check.ts";

export interface GpuCheck {
  readonly name: string;
  /** Too slow for the stand-in and the sanitizer. */
  readonly isLarge: boolean;
  /** Returns a short measured figure, or throws: NotTried if it cannot run. It disposes of the backend that it opens. */
  run(open: (precision: Precision) => Promise<Backend>): Promise<string>;
}

const { t5, flan, m2m100, mbart, student } = ARCHITECTURES;

const PRECISIONS = ["float32", "bfloat16"] as const;

const CHECKS: Record<string, (gpu: Backend) => string | Promise<string>> = {
  "self-check": checkSelf,
  "case table": checkCaseTable,
  "equal bits on a second run": checkEqualBits,
  "whole-model gradients": checkGradients,
  "loss and gradients at base size": checkBaseSize,
  "50-step loss curve": (gpu) => checkLossCurve(gpu),
  "50-step loss curve with weight decay": (gpu) => checkLossCurve(gpu, { weightDecay: 0.1 }),
  "50-step loss curve with Muon and weight decay": (gpu) =>
    checkLossCurve(gpu, { optimizer: "muon", weightDecay: 0.1 }),
  "graphs against plain launches": checkGraphs,
  "NCCL with one rank": (gpu) => checkNccl(gpu),
  "beam search": checkBeamSearch,
  "beam search with Marian's options": (gpu) => checkBeamSearch(gpu, MARIAN),
};

for (const [family, shape] of Object.entries({
  T5: t5,
  "Flan-T5": flan,
  M2M100: m2m100,
  mBART: mbart,
  "the student": student,
})) {
  CHECKS[`training in graphs with ${family}'s shape`] = (gpu) => checkGraphs(gpu, shape);
  CHECKS[`beam search with ${family}'s shape`] = (gpu) => checkBeamSearch(gpu, shape);
}

export const GPU_CHECKS: readonly GpuCheck[] = Object.entries(CHECKS).flatMap(([name, check]) =>
  PRECISIONS.map((precision) => ({
    name: `${name}, ${precision}`,
    // The SSRU has both types of number only in bfloat16, so that is the telling one.
    isLarge: check === checkBaseSize || (name.includes("student") && precision === "float32"),
    async run(open) {
      const gpu = await open(precision);
      try {
        if (gpu.working !== precision) throw new Error(`${gpu.description} does not work in ${precision}`);
        return await check(gpu);
      } finally {
        gpu.dispose();
      }
    },
  })),
);
