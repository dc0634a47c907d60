import type { Activated, ActivatedBackward, Curve } from "../kernels.ts";
import type { Matrix } from "../matrix.ts";
import type { Memory } from "./memory.ts";

/** s(x) and its slope. The activation is x * s(x). */
type Share = (x: number) => [value: number, slope: number];

function sigmoid(x: number): [value: number, slope: number] {
  const s = 1 / (1 + Math.exp(-x));
  return [s, s * (1 - s)];
}

/** The normal distribution function: 1/2 + density * (x + x^3 / 3 + x^5 / (3 * 5) + ...) */
function normal(x: number): [value: number, slope: number] {
  if (Math.abs(x) > 9) return [Number(x > 0), 0];
  const density = Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
  let sum = 0;
  for (let n = 3, term = x; Math.abs(term) > 1e-18; term *= (x * x) / n, n += 2) sum += term;
  return [0.5 + density * sum, density];
}

const SHARES: Record<Curve, Share> = {
  relu: (x) => [Number(x > 0), 0],
  swish: sigmoid,
  gelu: normal,
  "gelu-tanh": (x) => {
    const [root, cubic] = [Math.sqrt(8 / Math.PI), 0.044715];
    const [value, slope] = sigmoid(root * (x + cubic * x ** 3));
    return [value, slope * root * (1 + 3 * cubic * x ** 2)];
  },
};

export function activate(memory: Memory, activated: Activated, outMatrix: Matrix): void {
  const [x, out] = [memory.grid(activated.x), memory.grid(outMatrix)];
  const factor = activated.factor && memory.grid(activated.factor);
  for (let r = 0; r < x.rows; r++) {
    for (let c = 0; c < x.columns; c++) {
      const [share] = SHARES[activated.curve](x.get(r, c));
      out.set(r, c, x.get(r, c) * share * (factor?.get(r, c) ?? 1));
    }
  }
}

/** The slope of x * s(x) is s(x) + x * s'(x). */
export function activateBackward(memory: Memory, activated: ActivatedBackward): void {
  const x = memory.grid(activated.x);
  const factor = activated.factor && memory.grid(activated.factor);
  const [outGradient, xGradient] = [memory.grid(activated.outGradient), memory.grid(activated.xGradient)];
  const factorGradient = activated.factorGradient && memory.grid(activated.factorGradient);
  for (let r = 0; r < x.rows; r++) {
    for (let c = 0; c < x.columns; c++) {
      const [share, slope] = SHARES[activated.curve](x.get(r, c));
      const gradient = outGradient.get(r, c);
      factorGradient?.set(r, c, gradient * x.get(r, c) * share);
      xGradient.set(r, c, gradient * (factor?.get(r, c) ?? 1) * (share + x.get(r, c) * slope));
    }
  }
}
