/** The departures that replace a block. RMS norm and missing biases only change the parameters: see weights.ts. */
import type { Blocks, Materials, Variant } from "../blocks.ts";
import { embeddingNorm } from "./embedding-norm.ts";
import { gatedFeedForward } from "./gated-feed-forward.ts";
import { positionsPerStack } from "./positions-per-stack.ts";
import { relativePositions } from "./relative-positions.ts";
import { scaledOutput } from "./scaled-output.ts";
import { sinusoidsInHalves } from "./sinusoids-in-halves.ts";
import { smoothActivation } from "./smooth-activation.ts";
import { ssruDecoder } from "./ssru.ts";
import { unscaledScores } from "./unscaled-scores.ts";

/** Each builds on those before it. */
const VARIANTS: readonly Variant[] = [
  sinusoidsInHalves,
  positionsPerStack,
  embeddingNorm,
  unscaledScores,
  relativePositions,
  ssruDecoder,
  smoothActivation,
  gatedFeedForward,
  scaledOutput,
];

export function withVariants(papers: Blocks, materials: Materials): Blocks {
  let blocks = papers;
  for (const variant of VARIANTS) blocks = { ...blocks, ...variant(materials, blocks) };
  return blocks;
}
