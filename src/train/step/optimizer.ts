import { allocateMatrix, type Backend } from "../../backends/backend.ts";
import type { Adam } from "../../backends/kernels.ts";
import { columnsOf, type Matrix } from "../../backends/matrix.ts";
import { blendBuffers, LONGEST_STRETCH, stretchesOf } from "../../model/buffers.ts";
import type { Layout } from "../../model/layout.ts";

export interface OptimizerSettings {
  readonly adamBeta1: number;
  readonly adamBeta2: number;
  readonly adamEpsilon: number;
  /** 0 for no clipping. */
  readonly clipNorm: number;
  readonly weightDecay?: number;
}

export type Buffers = Pick<Adam, "weights" | "gradients" | "mean" | "variance">;

/** Turns gradients into a change of the weights, with the paper's Adam (section 5.3). */
export class Optimizer {
  private readonly stretches: Buffers[];
  /** [1, 1]: one stretch's share of the squared norm. */
  private readonly share: Matrix;

  constructor(
    private readonly backend: Backend,
    private readonly layout: Layout,
    private readonly buffers: Buffers,
    private readonly settings: OptimizerSettings,
    longestStretch = LONGEST_STRETCH,
  ) {
    const of = (name: keyof Buffers): Matrix[] => stretchesOf(buffers[name], longestStretch);
    const [gradients, mean, variance] = [of("gradients"), of("mean"), of("variance")];
    this.stretches = of("weights").map((weights, i) => ({
      weights,
      gradients: gradients[i],
      mean: mean[i],
      variance: variance[i],
    }));
    this.share = allocateMatrix(backend, 1, 1);
  }

  /** Sets `squaredNorm` to the gradient's, and then the gradient to 0. One that is not finite teaches nothing. */
  update(step: number, rate: number, squaredNorm: Matrix): void {
    const { kernels } = this.backend;
    const { adamBeta1: beta1, adamBeta2: beta2, adamEpsilon: epsilon, clipNorm, weightDecay } = this.settings;
    for (const [i, { gradients }] of this.stretches.entries()) {
      kernels.sumOfSquares(i === 0 ? squaredNorm : this.share, gradients);
      if (i > 0) kernels.blend(squaredNorm, 1, this.share, 1);
    }
    if (weightDecay) this.shrink(Math.exp(-rate * weightDecay));
    for (const stretch of this.stretches)
      kernels.adam({ ...stretch, squaredNorm, clipNorm: clipNorm || Infinity, rate, beta1, beta2, epsilon, step });
  }

  /** Weight decay apart from the gradient, as in AdamW (Loshchilov and Hutter, 2019). Biases and gains are spared. */
  private shrink(factor: number): void {
    for (const { role, offset, count } of this.layout.slots) {
      if (role !== "weight" && role !== "embedding") continue;
      const weights = columnsOf(this.buffers.weights, offset, count);
      blendBuffers(this.backend, weights, 0, weights, factor);
    }
  }
}
