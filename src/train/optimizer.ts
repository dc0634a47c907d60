import type { Adam, Kernels } from "../backends/kernels.ts";
import { columnsOf, type Matrix } from "../backends/matrix.ts";
import type { Layout } from "../model/layout.ts";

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
  constructor(
    private readonly kernels: Kernels,
    private readonly layout: Layout,
    private readonly buffers: Buffers,
    private readonly settings: OptimizerSettings,
  ) {}

  /** Sets `squaredNorm` to the gradient's, and then the gradient to 0. One that is not finite teaches nothing. */
  update(step: number, rate: number, squaredNorm: Matrix): void {
    const { kernels, buffers } = this;
    const { adamBeta1: beta1, adamBeta2: beta2, adamEpsilon: epsilon, clipNorm, weightDecay } = this.settings;
    kernels.sumOfSquares(squaredNorm, buffers.gradients);
    if (weightDecay) this.shrink(Math.exp(-rate * weightDecay));
    kernels.adam({ ...buffers, squaredNorm, clipNorm: clipNorm || Infinity, rate, beta1, beta2, epsilon, step });
  }

  /** Weight decay apart from the gradient, as in AdamW (Loshchilov and Hutter, 2019). Biases and gains are spared. */
  private shrink(factor: number): void {
    for (const { role, offset, count } of this.layout.slots) {
      if (role !== "weight" && role !== "embedding") continue;
      const weights = columnsOf(this.buffers.weights, offset, count);
      this.kernels.blend(weights, 0, weights, factor);
    }
  }
}
