import { addGradient, gradientOf, matrixLike, type Parameter, type Tensor } from "./pass.ts";

export interface Norm {
  /** [1, width] */
  readonly gain: Parameter;
  readonly bias?: Parameter;
  readonly epsilon: number;
  /** The mean is not taken out. */
  readonly rms?: boolean;
}

/**
 * sum = residual + Dropout(branch), and normed = LayerNorm(sum).
 * The sum is written over the branch, so the op that made the branch must not need its own output again.
 */
export function addAndNorm(
  residual: Tensor,
  branch: Tensor | undefined,
  { gain, bias, epsilon, rms }: Norm,
  dropoutRate: number,
): { sum: Tensor; normed: Tensor } {
  const { pass, value } = residual;
  const sum: Tensor = { pass, value: (branch ?? residual).value };
  const normed = pass.tensor(value.rows, value.columns);
  const kept = {
    dropout: pass.dropout(dropoutRate),
    gain: gain.value,
    rms,
    sum: sum.value,
    statistics: pass.arena.reals(value.rows, 2),
  };
  // An object that starts with a spread and then gains keys gets new hidden classes at every call.
  pass.kernels.addNorm({
    residual: value,
    branch: branch?.value,
    bias: bias?.value,
    epsilon,
    normed: normed.value,
    ...kept,
  });
  pass.carryOn(sum, normed);

  pass.onBackward(() => {
    const normedGradient = gradientOf(normed);
    const branchGradient = branch && matrixLike(branch);
    pass.kernels.addNormBackward({
      ...kept,
      normedGradient,
      sumGradient: sum.gradient,
      residualGradient: normedGradient,
      branchGradient,
      gainGradient: gradientOf(gain),
      biasGradient: bias && gradientOf(bias),
    });
    addGradient(residual, normedGradient);
    if (branch && branchGradient) addGradient(branch, branchGradient);
    if (sum.gradient) pass.arena.release(sum.gradient);
  });
  return { sum, normed };
}
