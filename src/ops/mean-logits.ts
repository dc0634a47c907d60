import type { Backend } from "../backends/backend.ts";
import { columnsOf, type FloatType, type Matrix } from "../backends/matrix.ts";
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
 * [rows, vocabulary]. Logits differ from log-probabilities by one number a row, so the softmax of
 * their mean is the geometric mean of the models' probabilities, scaled to sum to 1.
 */
export function meanLogits(arena: Arena, opinions: readonly Opinion[], type: FloatType): Matrix {
  const { kernels, packed } = arena.backend;
  const vocabulary = opinions[0].layer.weight.value.rows;
  const room = (): Matrix =>
    arena.matrix(opinions[0].x.rows, Math.ceil(vocabulary / ROW_ALIGNMENT) * ROW_ALIGNMENT, type);
  const [mean, spare] = [columnsOf(room(), 0, vocabulary), opinions.length > 1 ? room() : undefined];
  for (const [i, { x, layer }] of opinions.entries()) {
    const out = spare && i > 0 ? columnsOf(spare, 0, vocabulary) : mean;
    const bias = layer.bias && (type === layer.bias.value.type ? layer.bias.value : asFactor(layer.bias));
    if (packed && layer.weight.packed) packed.multiply({ x, weights: layer.weight.packed, bias }, "none", out);
    else kernels.multiply({ a: x, b: asFactor(layer.weight), transposeB: true, bias, out });
    if (i > 0) kernels.blend(mean, i / (i + 1), out, 1 / (i + 1));
  }
  if (spare) arena.release(spare);
  return mean;
}
