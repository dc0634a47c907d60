import type { AddNorm, AddNormBackward } from "../kernels.ts";
import { dropoutFactor } from "./dropout.ts";
import type { Memory } from "./memory.ts";

export function addNorm(memory: Memory, norm: AddNorm): void {
  const residual = memory.grid(norm.residual);
  const branch = norm.branch && memory.grid(norm.branch);
  const gain = memory.grid(norm.gain);
  const bias = norm.bias && memory.grid(norm.bias);
  const sum = memory.grid(norm.sum);
  const normed = memory.grid(norm.normed);
  const statistics = memory.grid(norm.statistics);
  const width = sum.columns;

  for (let r = 0; r < sum.rows; r++) {
    for (let c = 0; c < width; c++) {
      const added = branch ? branch.get(r, c) * dropoutFactor(norm.dropout, r, c) : 0;
      sum.set(r, c, residual.get(r, c) + added);
    }

    let total = 0;
    for (let c = 0; c < width; c++) total += sum.get(r, c);
    const mean = norm.rms ? 0 : total / width;

    let squares = 0;
    for (let c = 0; c < width; c++) squares += (sum.get(r, c) - mean) ** 2;
    const inverseDeviation = 1 / Math.sqrt(squares / width + norm.epsilon);

    for (let c = 0; c < width; c++) {
      normed.set(r, c, gain.get(0, c) * (sum.get(r, c) - mean) * inverseDeviation + (bias?.get(0, c) ?? 0));
    }
    statistics.set(r, 0, mean);
    statistics.set(r, 1, inverseDeviation);
  }
}

/**
 * With z = (sum - mean) * inverseDeviation and dz = gain * dNormed,
 *   dSum = inverseDeviation * (dz - mean(dz) - z * mean(dz * z)).
 * The two terms taken away are what passes through the row's mean and through its variance.
 */
export function addNormBackward(memory: Memory, norm: AddNormBackward): void {
  const gain = memory.grid(norm.gain);
  const sum = memory.grid(norm.sum);
  const statistics = memory.grid(norm.statistics);
  const normedGradient = memory.grid(norm.normedGradient);
  const sumGradient = norm.sumGradient && memory.grid(norm.sumGradient);
  const residualGradient = memory.grid(norm.residualGradient);
  const branchGradient = norm.branchGradient && memory.grid(norm.branchGradient);
  const gainGradient = memory.grid(norm.gainGradient);
  const biasGradient = norm.biasGradient && memory.grid(norm.biasGradient);
  const width = sum.columns;
  const z = new Float64Array(width);
  const dz = new Float64Array(width);

  for (let r = 0; r < sum.rows; r++) {
    const mean = statistics.get(r, 0);
    const inverseDeviation = statistics.get(r, 1);
    let throughMean = 0;
    let throughVariance = 0;
    for (let c = 0; c < width; c++) {
      z[c] = (sum.get(r, c) - mean) * inverseDeviation;
      dz[c] = gain.get(0, c) * normedGradient.get(r, c);
      if (!norm.rms) throughMean += dz[c] / width;
      throughVariance += (dz[c] * z[c]) / width;
      gainGradient.add(0, c, normedGradient.get(r, c) * z[c]);
      biasGradient?.add(0, c, normedGradient.get(r, c));
    }
    for (let c = 0; c < width; c++) {
      const direct = sumGradient ? sumGradient.get(r, c) : 0;
      const dSum = direct + inverseDeviation * (dz[c] - throughMean - z[c] * throughVariance);
      residualGradient.set(r, c, dSum);
      branchGradient?.set(r, c, dSum * dropoutFactor(norm.dropout, r, c));
    }
  }
}
