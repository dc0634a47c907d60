import type { Adam } from "../kernels.ts";
import type { Memory } from "./memory.ts";

export function adam(memory: Memory, update: Adam): void {
  const { clipNorm, rate, beta1, beta2, epsilon, step } = update;
  const weights = memory.grid(update.weights);
  const gradients = memory.grid(update.gradients);
  const mean = memory.grid(update.mean);
  const variance = memory.grid(update.variance);
  const squaredNorm = memory.grid(update.squaredNorm).get(0, 0);

  if (Number.isFinite(squaredNorm)) {
    const clip = Math.min(1, clipNorm / Math.sqrt(squaredNorm));
    // Both averages start at 0, so after `step` updates they fall short by these factors.
    const meanShortfall = 1 - beta1 ** step;
    const varianceShortfall = 1 - beta2 ** step;
    for (let i = 0; i < weights.columns; i++) {
      const g = gradients.get(0, i) * clip;
      const m = beta1 * mean.get(0, i) + (1 - beta1) * g;
      const v = beta2 * variance.get(0, i) + (1 - beta2) * g * g;
      mean.set(0, i, m);
      variance.set(0, i, v);
      weights.add(0, i, (-rate * (m / meanShortfall)) / (Math.sqrt(v / varianceShortfall) + epsilon));
    }
  }
  gradients.fill(0);
}
