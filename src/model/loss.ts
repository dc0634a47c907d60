import type { Matrix } from "../backends/matrix.ts";
import { ZERO_TOKEN } from "../ops/embedding.ts";
import { crossEntropy, type LossOptions } from "../ops/output.ts";
import { packSentences } from "../ops/packing.ts";
import type { Pass } from "../ops/pass.ts";
import type { Transformer } from "./transformer.ts";

/** A sentence and its translation as ids, each with its end token. */
export interface Example {
  readonly source: Int32Array;
  readonly target: Int32Array;
}

/** Position i is fed token i - 1, and must predict token i. */
export function shiftRight(target: Int32Array, startToken: number): Int32Array {
  const shifted = new Int32Array(target.length).fill(startToken);
  shifted.set(target.subarray(0, -1), 1);
  return shifted;
}

/** Batches are filled up to a multiple of this many rows. */
const ROW_UNIT = 128;

/**
 * The examples and one more, of zero vectors with no target, that rounds up the number of rows on both sides.
 * It changes no loss and no gradient.
 */
export function withFiller(examples: readonly Example[], maxPositions: number): Example[] {
  const unit = Math.min(ROW_UNIT, maxPositions);
  const fillerFor = (side: keyof Example): Int32Array => {
    const rows = examples.reduce((sum, example) => sum + example[side].length, 0);
    return new Int32Array(unit - (rows % unit)).fill(ZERO_TOKEN);
  };
  return [...examples, { source: fillerFor("source"), target: fillerFor("target") }];
}

/** The decoder is fed the true target. Returns [target tokens, 2]: the smoothed loss, and -log p(token). */
export function teacherForcedLosses(
  model: Transformer,
  pass: Pass,
  examples: readonly Example[],
  options: LossOptions,
): Matrix {
  const sources = packSentences(
    pass,
    examples.map(({ source }) => source),
  );
  const inputs = packSentences(
    pass,
    examples.map(({ target }) => shiftRight(target, model.startToken)),
  );
  const targets = new Int32Array(inputs.tokens.rows);
  for (const [i, { target }] of examples.entries()) targets.set(target, inputs.sentences[i].first);
  return crossEntropy(model.forward(sources, inputs), model.weights.output, targets, options);
}
