/** The first T5 ties its output layer to embeddings of unit size, and divides by sqrt(d_model) on the way out. */
import { scaled } from "../../ops/activation.ts";
import type { Variant } from "../blocks.ts";

export const scaledOutput: Variant = ({ config, architecture }) =>
  architecture.scaleOutput ? { leave: (y) => scaled(y, config.dModel ** -0.5) } : undefined;
