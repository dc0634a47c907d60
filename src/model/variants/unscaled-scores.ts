/** T5 does not divide its scores by sqrt(d_k). Its query weights start smaller instead. */
import type { Variant } from "../blocks.ts";

export const unscaledScores: Variant = ({ architecture }, before) =>
  architecture.scaleScores ? undefined : { scoring: (attention) => ({ ...before.scoring(attention), scale: 1 }) };
