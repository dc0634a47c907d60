import { allocateMatrix, type Backend } from "../../backends/backend.ts";
import type { Adam } from "../../backends/kernels.ts";
import { columnsOf, type Matrix } from "../../backends/matrix.ts";
import { blendBuffers, LONGEST_STRETCH, stretchesOf } from "../../model/buffers.ts";
import type { Layout, Slot } from "../../model/layout.ts";
import { Muon } from "./muon.ts";

export interface OptimizerSettings {
  readonly optimizer?: "adam" | "muon";
  readonly adamBeta1: number;
  readonly adamBeta2: number;
  readonly adamEpsilon: number;
  /** 0 for no clipping. */
  readonly clipNorm: number;
  readonly weightDecay?: number;
}

export type Buffers = Pick<Adam, "weights" | "gradients" | "mean" | "variance">;

/** The parts of a buffer that lie outside these slots. */
function between(buffer: Matrix, slots: readonly Slot[]): Matrix[] {
  const starts = [0, ...slots.map(({ offset, count }) => offset + count)];
  return starts.map((start, i) => columnsOf(buffer, start, (slots[i]?.offset ?? buffer.columns) - start));
}

/** Turns gradients into a change of the weights, with the paper's Adam (section 5.3) unless Muon takes the matrices. */
export class Optimizer {
  private readonly allGradients: Matrix[];
  /** What Adam updates. */
  private readonly stretches: Buffers[];
  private readonly muon?: Muon;
  /** [1, 1]: one stretch's share of the squared norm. */
  private readonly share: Matrix;

  constructor(
    private readonly backend: Backend,
    private readonly layout: Layout,
    private readonly buffers: Buffers,
    private readonly settings: OptimizerSettings,
    longestStretch = LONGEST_STRETCH,
  ) {
    const matrices = settings.optimizer === "muon" ? layout.slots.filter(({ role }) => role === "weight") : [];
    if (matrices.length > 0) this.muon = new Muon(backend, matrices, buffers);
    this.allGradients = stretchesOf(buffers.gradients, longestStretch);
    const of = (name: keyof Buffers): Matrix[] =>
      between(buffers[name], matrices).flatMap((part) => stretchesOf(part, longestStretch));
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
    for (const [i, gradients] of this.allGradients.entries()) {
      kernels.sumOfSquares(i === 0 ? squaredNorm : this.share, gradients);
      if (i > 0) kernels.blend(squaredNorm, 1, this.share, 1);
    }
    if (weightDecay) this.shrink(Math.exp(-rate * weightDecay));
    for (const stretch of this.stretches)
      kernels.adam({ ...stretch, squaredNorm, clipNorm: clipNorm || Infinity, rate, beta1, beta2, epsilon, step });
    this.muon?.update(rate, squaredNorm, clipNorm || Infinity);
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
