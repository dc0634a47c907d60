/** Marian has swish in place of ReLU, and BART has GELU. */
import { linear } from "../../ops/linear.ts";
import type { Variant } from "../blocks.ts";

export const smoothActivation: Variant = ({ architecture: { activation } }) =>
  activation === "relu" ? undefined : { feedForward: (x, w) => linear(linear(x, w.inner, activation), w.outer) };
