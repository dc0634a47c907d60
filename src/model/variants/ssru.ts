/**
 * The Simpler Simple Recurrent Unit (Kim et al., 2019) in place of the decoder's self-attention, as in Firefox's
 * models. A step costs the same however long the target is, and all that it keeps of the past is c:
 *
 *   f = sigmoid(y W_f + b_f)     c = f * c + (1 - f) * y W     SSRU(y) = ReLU(c)
 */
import { linear } from "../../ops/linear.ts";
import type { Parameter } from "../../ops/pass.ts";
import { ssru } from "../../ops/ssru.ts";
import type { Variant } from "../blocks.ts";
import type { Weights } from "../weights.ts";

export function forgetBiasOf({ decoder }: Weights, layer: number): Parameter | undefined {
  const { self } = decoder.layers[layer];
  return "forgetBias" in self ? self.forgetBias : undefined;
}

export const ssruDecoder: Variant = ({ architecture, weights }) => {
  if (!architecture.ssru) return undefined;
  return {
    past: (_, target, layer) => (projected) => ssru(projected, forgetBiasOf(weights, layer), target.positions),
    lookBack: (y, w, past) => past(linear(y, w.input)),
  };
};
