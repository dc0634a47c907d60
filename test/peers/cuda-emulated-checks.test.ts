// The kernels' source runs here on the host. That is no evidence of a run on a card.
import { afterEach, it, vi } from "vitest";
import { GPU_CHECKS } from "../cuda/checks.ts";
import { emulatedCudaEnvironment, openEmulated } from "../support/cuda.ts";

afterEach(() => vi.unstubAllEnvs());

// The stand-in has all that a check needs, so one that is not tried fails here.
it.for(GPU_CHECKS.filter(({ isLarge }) => !isLarge).map((check) => [check.name, check] as const))(
  "on the stand-in: %s",
  async ([, check], context) => {
    vi.stubEnv("DRAGOMAN_CUDA_PATH", emulatedCudaEnvironment(context).DRAGOMAN_CUDA_PATH); // NCCL is looked for later
    await context.annotate(await check.run((precision) => openEmulated(context, precision)));
  },
);
