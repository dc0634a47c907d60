import { type Backend, CPU_SIZES } from "../backend.ts";
import { checked } from "../checks.ts";
import type { Kernels } from "../kernels.ts";
import { activate, activateBackward } from "./activation.ts";
import { adam } from "./adam.ts";
import { addColumnSums, blend, multiply, reluBackward, scatterRows, sumOfSquares } from "./arithmetic.ts";
import { attend, attendBackward, attendCache } from "./attention.ts";
import { embed, embedBackward } from "./embedding.ts";
import { crossEntropy, topTokens } from "./logits.ts";
import { Memory } from "./memory.ts";
import { addNorm, addNormBackward } from "./norm.ts";
import { ssruBackward, ssruScan, ssruStep } from "./ssru.ts";

/** Every kernel as its formula, in float64: the version to read, and the one that the others are tested against. */
export function createReferenceBackend(): Backend {
  const memory = new Memory();
  const kernels: Kernels = {
    fill: (out, value) => memory.grid(out).fill(value),
    blend: blend.bind(null, memory),
    scatterRows: scatterRows.bind(null, memory),
    addColumnSums: addColumnSums.bind(null, memory),
    sumOfSquares: sumOfSquares.bind(null, memory),
    multiply: multiply.bind(null, memory),
    reluBackward: reluBackward.bind(null, memory),
    activate: activate.bind(null, memory),
    activateBackward: activateBackward.bind(null, memory),
    embed: embed.bind(null, memory),
    embedBackward: embedBackward.bind(null, memory),
    addNorm: addNorm.bind(null, memory),
    addNormBackward: addNormBackward.bind(null, memory),
    attend: attend.bind(null, memory),
    attendBackward: attendBackward.bind(null, memory),
    attendCache: attendCache.bind(null, memory),
    ssruScan: ssruScan.bind(null, memory),
    ssruBackward: ssruBackward.bind(null, memory),
    ssruStep: ssruStep.bind(null, memory),
    crossEntropy: crossEntropy.bind(null, memory),
    topTokens: topTokens.bind(null, memory),
    adam: adam.bind(null, memory),
  };
  return {
    description: "reference (float64)",
    real: "float64",
    working: "float64",
    sizes: CPU_SIZES,
    nominalFlops: 5e8,
    kernels: checked(kernels, "float64"),
    allocate: (bytes) => memory.allocate(bytes),
    free: (address) => memory.free(address),
    upload: (address, from) => memory.upload(address, from),
    download: (address, into) => memory.download(address, into),
    dispose: () => memory.freeAll(),
  };
}
