/** Which models Bergamot's engine can run. */
import { DragomanError } from "../../base/errors.ts";
import { architectureOf } from "../../model/architecture.ts";
import { SENTENCEPIECE_FILE, SEPARATE_FILES } from "../../subwords/files.ts";
import type { StoredModel } from "../stored-model.ts";
import { NORM_EPSILON } from "./settings.ts";

/** intgemm's products take only multiples of this many inputs. */
const WIDTH_UNIT = 64;
/** The paper's. A norm's input has a variance of about 1, so that this one and the engine's give the same. */
const LARGEST_EPSILON = 1e-5;

/** Names all that stands in the way at once, since each try takes a training run. */
export function refuseInexpressible({
  name,
  config,
  subwordFiles,
  subwords,
  steering,
}: Pick<StoredModel, "name" | "config" | "subwordFiles" | "subwords" | "steering">): void {
  const { dModel, dFF, heads, dK, dV } = config;
  const kind = architectureOf(config);
  const obstacles = [
    kind.norm === "pre" && "pre-norm",
    kind.rmsNorm && "RMS norms",
    kind.embeddingNorm && "a norm on its embeddings",
    kind.normEpsilon > LARGEST_EPSILON && `a normEpsilon of ${kind.normEpsilon}, far from ${NORM_EPSILON}`,
    !kind.biases && "no biases",
    !/^sinusoidal(-halves|-tensor2tensor)?$/.test(kind.positions) && `${kind.positions} positions`,
    (kind.gated || !/^(relu|swish)$/.test(kind.activation)) && `${kind.gated ? "a gated " : ""}${kind.activation}`,
    (!kind.scaleScores || !kind.scaleEmbedding || kind.scaleOutput) && "scales other than the paper's",
    !kind.tieOutput && "an output layer apart from its embeddings",
    kind.startToken !== undefined && "a start token",
    (heads * dK !== dModel || heads * dV !== dModel) && "heads whose dK or dV is not dModel / heads",
    (dModel % WIDTH_UNIT !== 0 || dFF % WIDTH_UNIT !== 0) && `a dModel or dFF that is no multiple of ${WIDTH_UNIT}`,
    !(SENTENCEPIECE_FILE in subwordFiles || SEPARATE_FILES.source in subwordFiles) &&
      "ids that are not a SentencePiece model's own",
    (steering || subwords.source.languageTags?.length) && "tags or prefixes for its languages",
  ].filter(Boolean);
  if (obstacles.length === 0) return;
  throw new DragomanError(
    `Bergamot's engine cannot run ${name}, which has ${new Intl.ListFormat("en").format(obstacles as string[])}. ` +
      "Train one direction with --preset student, which has the shape of Firefox's own models, or export with --format dragoman.",
  );
}
