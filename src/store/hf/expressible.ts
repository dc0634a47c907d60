/** Which of transformers' families can hold a model. */
import { DragomanError } from "../../base/errors.ts";
import type { ModelConfig } from "../../model/config.ts";
import { NORM_EPSILON } from "./families/bart.ts";

export type TheirFormat = "marian" | "huggingface";

/** Names all that stands in the way at once, since each try takes a training run. */
export function refuseInexpressible(name: string, config: ModelConfig, format: TheirFormat): void {
  const { norm, positions, normEpsilon, dModel, heads, dK, dV, sourceVocabSize, ssru } = config;
  const width = dModel / heads;
  const widths = Number.isInteger(width)
    ? `--set dK=${width} --set dV=${width}`
    : "--set heads=N, an N that divides dModel";
  const checks = [
    [norm === "pre" && (format === "marian" || sourceVocabSize !== undefined), "pre-norm", "--set norm=post"],
    [ssru === true, "an SSRU decoder", "--set ssru=false"],
    [positions === "learned", "learned positions", "--set positions=sinusoidal"],
    [positions === "sinusoidal-tensor2tensor", "tensor2tensor's sinusoids", "--set positions=sinusoidal"],
    [normEpsilon !== NORM_EPSILON, `a normEpsilon of ${normEpsilon}`, `--set normEpsilon=${NORM_EPSILON}`],
    [dK !== width || dV !== width, "heads whose dK or dV is not dModel / heads", widths],
  ] as const;
  const found = checks.filter(([inTheWay]) => inTheWay);
  if (found.length === 0) return;
  const isOnlyNorm = format === "marian" && found.length === 1 && found[0] === checks[0];
  throw new DragomanError(
    `${name} has ${found.map(([, what]) => what).join(" and ")}, which ${format === "marian" ? "Marian's format" : "transformers"} cannot express. ` +
      `Train with ${found.map(([, , option]) => option).join(" ")}, or export with --format ${isOnlyNorm ? "huggingface" : "dragoman"}.`,
  );
}

/** The `model_type` to write. `ofTokenizer` is the one that the model's subwords belong to. */
export function typeFor(name: string, config: ModelConfig, ofTokenizer: string, format: TheirFormat): string {
  if (ofTokenizer === "marian" || config.ssru) {
    refuseInexpressible(name, config, format);
    return config.norm === "pre" ? "pegasus" : "marian";
  }
  if (format === "marian")
    throw new DragomanError(`${name} is not a Marian model. Export it with --format huggingface.`);
  if (config.positions === "relative") return "t5";
  if (config.normEpsilon !== NORM_EPSILON) {
    throw new DragomanError(
      `${name} has a normEpsilon of ${config.normEpsilon}, which transformers cannot express in its family. ` +
        `Train with --set normEpsilon=${NORM_EPSILON}, or export with --format dragoman.`,
    );
  }
  if (config.positions === "sinusoidal-fairseq") return "m2m_100";
  return config.norm === "pre" ? "mbart" : "bart";
}
