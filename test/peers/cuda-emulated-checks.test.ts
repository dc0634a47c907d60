// The kernels' source runs here on the host. That is no evidence of a run on a card.
import { it } from "vitest";
import { GPU_CHECKS } from "../cuda/checks.ts";
import { emulatedCudaEnvironment, openEmulated } from "../support/cuda.ts";

// The stand-in has all that a check needs, so one that is not tried fails here.
it.for(GPU_CHECKS.filter(({ isLarge }) => !isLarge).map((check) => [check.name, check] as const))(
  "on the stand-in: %s",
  async ([, check], context) => {
    emulatedCudaEnvironment(context); // skips before any other work
    await context.annotate(await check.run((precision) => openEmulated(context, precision)));
  },
);
