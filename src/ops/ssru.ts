import type { SsruGates, SsruStep } from "../backends/kernels.ts";
import type { Indices } from "../backends/matrix.ts";
import { halvesOf } from "./activation.ts";
import { addGradient, gradientOf, matrixLike, type Parameter, type Tensor } from "./pass.ts";

function gatesOf(projected: Tensor, bias?: Parameter): SsruGates {
  const [x, forget] = halvesOf(projected.value);
  return { x, forget, bias: bias?.value };
}

/**
 * ReLU(c), where c = f * c + (1 - f) * x runs along each sentence from zero, and f = sigmoid(forget + bias).
 * x is the first half of each row of `projected`, and forget the second.
 */
export function ssru(projected: Tensor, bias: Parameter | undefined, positions: Indices): Tensor {
  const { pass } = projected;
  const gates = gatesOf(projected, bias);
  const y = pass.tensor(gates.x.rows, gates.x.columns);
  const scan = { ...gates, positions, cells: pass.arena.reals(gates.x.rows, gates.x.columns) };
  pass.kernels.ssruScan({ ...scan, out: y.value });

  pass.onBackward(() => {
    const gradient = matrixLike(projected);
    const [xGradient, forgetGradient] = halvesOf(gradient);
    pass.kernels.ssruBackward({ ...scan, outGradient: gradientOf(y), xGradient, forgetGradient });
    if (bias) pass.kernels.addColumnSums(gradientOf(bias), forgetGradient);
    addGradient(projected, gradient);
    pass.arena.release(gradientOf(y));
  });
  return y;
}

/** The same while decoding: each row is the next token of the row of `before` that is its parent. */
export function ssruStep(
  projected: Tensor,
  bias: Parameter | undefined,
  state: Pick<SsruStep, "before" | "parents" | "cells">,
): Tensor {
  const { pass } = projected;
  const y = pass.tensor(state.cells.rows, state.cells.columns);
  pass.kernels.ssruStep({ out: y.value, ...gatesOf(projected, bias), ...state });
  return y;
}
