/** FFN(x) = (f(x W) * x V) W_2 (Shazeer, 2020), as in Flan-T5 and mT5. The inner weights hold W and then V. */
import { gate } from "../../ops/activation.ts";
import { linear } from "../../ops/linear.ts";
import type { Variant } from "../blocks.ts";

export const gatedFeedForward: Variant = ({ architecture: { gated, activation } }) =>
  gated ? { feedForward: (x, w) => linear(gate(linear(x, w.inner), activation), w.outer) } : undefined;
