import type { Backend } from "../backends/backend.ts";
import { columnsOf, type Matrix } from "../backends/matrix.ts";
import type { Arena } from "./arena.ts";
import { type OutputLayer, ROW_ALIGNMENT } from "./output.ts";
import { asFactor } from "./pass.ts";

/** 64 MiB. */
const MOST_LOGITS_ON_A_CPU = 2 ** 24;

/** One model's part: the top of its decoder, and its output layer. */
export interface Opinion {
  readonly x: Matrix;
  readonly layer: OutputLayer;
}

/** For how many rows the logits should exist at once. A GPU reports when its memory runs out. */
export const mostLogitRows = ({ packed }: Backend, vocabulary: number): number =>
  packed ? Math.ceil(MOST_LOGITS_ON_A_CPU / vocabulary) : Infinity;

/**
 * [rows, vocabulary], of the real type. Logits differ from log-probabilities by one number a row, so the softmax of
 * their mean is the geometric mean of the models' probabilities, scaled to sum to 1.
 */
export function meanLogits(arena: Arena, opinions: readonly Opinion[]): Matrix {
  const { kernels, packed } = arena.backend;
  const vocabulary = opinions[0].layer.weight.value.rows;
  const room = (): Matrix => arena.reals(opinions[0].x.rows, Math.ceil(vocabulary / ROW_ALIGNMENT) * ROW_ALIGNMENT);
  const mean = columnsOf(room(), 0, vocabulary);
  const next = opinions.length > 1 ? columnsOf(room(), 0, vocabulary) : mean;
  for (const [i, { x, layer }] of opinions.entries()) {
    const [out, weights, bias] = [i === 0 ? mean : next, layer.weight.packed, layer.bias?.value];
    if (packed && weights) packed.multiply({ x, weights, bias }, "none", out);
    else kernels.multiply({ a: x, b: asFactor(layer.weight), transposeB: true, bias, out });
    if (i > 0) kernels.blend(mean, i / (i + 1), next, 1 / (i + 1));
  }
  return mean;
}
