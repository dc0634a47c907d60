import type { Curve } from "../backends/kernels.ts";
import { columnsOf, type Matrix } from "../backends/matrix.ts";
import { addGradient, gradientOf, matrixLike, type Tensor } from "./pass.ts";

/** y = f(x) */
export function activate(x: Tensor, curve: Curve): Tensor {
  const { pass, value } = x;
  const y: Tensor = { pass, value: pass.isTraining ? matrixLike(x) : value };
  pass.kernels.activate({ curve, x: value }, y.value);

  pass.onBackward(() => {
    const gradient = gradientOf(y);
    pass.kernels.activateBackward({ curve, x: value, outGradient: gradient, xGradient: gradient });
    addGradient(x, gradient);
  });
  return y;
}

export const halvesOf = (both: Matrix): Matrix[] =>
  [0, both.columns / 2].map((at) => columnsOf(both, at, both.columns / 2));

/** y = f(a) * b, where a is the first half of each row and b the second. */
export function gate(both: Tensor, curve: Curve): Tensor {
  const { pass } = both;
  const [x, factor] = halvesOf(both.value);
  const y = pass.tensor(x.rows, x.columns);
  pass.kernels.activate({ curve, x, factor }, y.value);

  pass.onBackward(() => {
    const gradient = matrixLike(both);
    const [xGradient, factorGradient] = halvesOf(gradient);
    pass.kernels.activateBackward({ curve, x, factor, outGradient: gradientOf(y), xGradient, factorGradient });
    addGradient(both, gradient);
    pass.arena.release(gradientOf(y));
  });
  return y;
}

/** y = factor * x */
export function scaled(x: Tensor, factor: number): Tensor {
  const { pass, value } = x;
  const y = pass.tensor(value.rows, value.columns);
  pass.kernels.blend(y.value, 0, value, factor);

  pass.onBackward(() => {
    pass.kernels.blend(gradientOf(y), 0, gradientOf(y), factor);
    addGradient(x, gradientOf(y));
  });
  return y;
}
