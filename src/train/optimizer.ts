import { allocateMatrix, type Backend, read } from "../backends/backend.ts";
import type { Adam } from "../backends/kernels.ts";
import { columnsOf, type Matrix } from "../backends/matrix.ts";
import { type Layout, type Slot, viewOf } from "../model/layout.ts";
import { Muon } from "./muon.ts";

export interface OptimizerSettings {
  readonly adamBeta1: number;
  readonly adamBeta2: number;
  readonly adamEpsilon: number;
  /** 0 for no clipping. */
  readonly clipNorm: number;
  readonly weightDecay?: number;
  readonly muon?: boolean;
}

export type Buffers = Pick<Adam, "weights" | "gradients" | "mean" | "variance">;

/** Turns gradients into a change of the weights: with the paper's Adam, and any extras. */
export class Optimizer {
  /** Those of the layers: not the embeddings, biases or gains. */
  private readonly matrices: readonly Slot[];
  private readonly muon?: { readonly rule: Muon; readonly squaredNorms: Matrix };

  constructor(
    private readonly backend: Backend,
    private readonly layout: Layout,
    private readonly buffers: Buffers,
    private readonly settings: OptimizerSettings,
  ) {
    this.matrices = layout.slots.filter(({ role }) => role === "weight");
    if (!settings.muon) return;
    const rule = new Muon(backend, Math.max(...this.matrices.map(({ count }) => count)));
    this.muon = { rule, squaredNorms: allocateMatrix(backend, 1, this.matrices.length) };
  }

  /** Sets `squaredNorm` to the gradient's, and then the gradient to 0. One that is not finite teaches nothing. */
  update(step: number, rate: number, squaredNorm: Matrix): void {
    const { backend, buffers, muon } = this;
    const { adamBeta1: beta1, adamBeta2: beta2, adamEpsilon: epsilon, clipNorm, weightDecay } = this.settings;
    const adam = { squaredNorm, clipNorm: clipNorm || Infinity, rate, beta1, beta2, epsilon, step };
    backend.kernels.sumOfSquares(squaredNorm, buffers.gradients);
    if (weightDecay) this.shrink(Math.exp(-rate * weightDecay));
    if (!muon) {
      backend.kernels.adam({ ...buffers, ...adam });
      return;
    }

    // Adam still keeps the matrices' moments. Its mean is Muon's momentum, and a run can change from one to the other.
    for (const slot of this.layout.slots) {
      backend.kernels.adam({ ...this.partOfEach(slot), ...adam, rate: slot.role === "weight" ? 0 : rate });
    }
    if (!Number.isFinite(read(backend, squaredNorm)[0])) return;
    for (const [i, slot] of this.matrices.entries()) {
      backend.kernels.sumOfSquares(columnsOf(muon.squaredNorms, i, 1), this.partOfEach(slot).mean);
    }
    const squaredNorms = read(backend, muon.squaredNorms);
    for (const [i, slot] of this.matrices.entries()) {
      if (squaredNorms[i] === 0) continue;
      muon.rule.update(viewOf(buffers.weights, slot), viewOf(buffers.mean, slot), Math.sqrt(squaredNorms[i]), rate);
    }
  }

  /** Weight decay apart from the gradient, as in AdamW (Loshchilov and Hutter, 2019). */
  private shrink(factor: number): void {
    for (const slot of this.layout.slots) {
      if (slot.role !== "weight" && slot.role !== "embedding") continue;
      const { weights } = this.partOfEach(slot);
      this.backend.kernels.blend(weights, 0, weights, factor);
    }
  }

  private partOfEach({ offset, count }: Slot): Buffers {
    const part = (name: keyof Buffers): Matrix => columnsOf(this.buffers[name], offset, count);
    return { weights: part("weights"), gradients: part("gradients"), mean: part("mean"), variance: part("variance") };
  }
}
