/** What training minimizes. Validation always measures plain cross-entropy, so that runs can be compared. */
import type { Matrix } from "../../backends/matrix.ts";
import { type Example, teacherForcedLosses } from "../../model/loss.ts";
import type { Transformer } from "../../model/transformer.ts";
import type { Pass } from "../../ops/pass.ts";

/**
 * Runs the model forward in `pass`, and starts the gradient of gradientScale * (the sum of the losses). The learner
 * does the backward pass. Returns [target tokens, 2]: each token's loss, and its -log p.
 *
 * It must keep the rules of `Backend.asUnit`. On a GPU, the last example is `withFiller`'s.
 */
export type Objective = (model: Transformer, pass: Pass, examples: readonly Example[], gradientScale: number) => Matrix;

/** The paper's, of section 5.4. */
export const smoothedCrossEntropy =
  (smoothing: number): Objective =>
  (model, pass, examples, gradientScale) =>
    teacherForcedLosses(model, pass, examples, { smoothing, gradientScale });

/** A run's objective follows from its settings alone, so that every rank and every resume has the same. */
export const objectiveFor = ({ labelSmoothing }: { readonly labelSmoothing: number }): Objective =>
  smoothedCrossEntropy(labelSmoothing);
