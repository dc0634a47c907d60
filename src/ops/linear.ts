import { addGradient, asFactor, gradientOf, matrixLike, type Parameter, type Tensor } from "./pass.ts";

export type Activation = "none" | "relu" | "swish";

export interface Linear {
  /** [outputs, inputs] */
  readonly weight: Parameter;
  /** [1, outputs] */
  readonly bias: Parameter;
}

/** y = activation(x W^T + b) */
export function linear(x: Tensor, { weight, bias }: Linear, activation: Activation = "none"): Tensor {
  if (activation === "swish") return swish(linear(x, { weight, bias }));
  const { pass } = x;
  const { kernels } = pass;
  const y = pass.tensor(x.value.rows, weight.value.rows);
  if (weight.packed) {
    pass.packedKernels.multiply({ x: x.value, weights: weight.packed, bias: bias.value }, activation, y.value);
    return y;
  }
  kernels.multiply({
    a: x.value,
    b: asFactor(weight),
    transposeB: true,
    bias: asFactor(bias),
    activation,
    out: y.value,
  });

  pass.onBackward(() => {
    const dy = gradientOf(y);
    if (activation === "relu") kernels.reluBackward(dy, y.value);
    kernels.addColumnSums(gradientOf(bias), dy);
    const accumulate = x.gradient !== undefined;
    x.gradient ??= matrixLike(x);
    kernels.multiply({ a: dy, b: asFactor(weight), out: x.gradient, accumulate }); // dx = dy W
    kernels.multiply({ a: dy, transposeA: true, b: x.value, out: gradientOf(weight), accumulate: true }); // dW = dy^T x
    pass.arena.release(dy);
    pass.onGradient?.(gradientOf(weight));
  });
  return y;
}

/** y = x * sigmoid(x). Unlike ReLU's, its slope does not follow from its output, so it cannot be part of the product. */
function swish(x: Tensor): Tensor {
  const { pass, value } = x;
  const y: Tensor = { pass, value: pass.isTraining ? matrixLike(x) : value };
  pass.kernels.swish(y.value, value);

  pass.onBackward(() => {
    pass.kernels.swishBackward(gradientOf(y), value);
    addGradient(x, gradientOf(y));
  });
  return y;
}
