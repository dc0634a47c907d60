/** BART and mBART normalise the sum of embedding and position. */
import { addAndNorm } from "../../ops/norm.ts";
import type { Variant } from "../blocks.ts";

export const embeddingNorm: Variant = ({ architecture, weights }, before) => {
  if (!architecture.embeddingNorm) return undefined;
  return {
    embed(tokens, stack, positions) {
      const [x, norm] = [before.embed(tokens, stack, positions), weights[stack].embeddingNorm];
      return norm ? addAndNorm(x, undefined, norm, 0).normed : x;
    },
  };
};
