// f(x) = x * s(x), perhaps times a factor, and its gradients. The curves are those of src/backends/kernels.ts.
#include "matrix.cuh"

enum Curve { RELU, SWISH, GELU, GELU_TANH };

// s(x) and its slope.
struct Share {
  float value, slope;
};

DEVICE Share sigmoid(float x) {
  const float s = 1 / (1 + exponential(-x));
  return {s, s * (1 - s)};
}

DEVICE Share share_of(Curve curve, float x) {
  if (curve == RELU) return {float(x > 0), 0};
  if (curve == SWISH) return sigmoid(x);
  if (curve == GELU) return {0.5f * erfcf(-0.70710678f * x), 0.39894228f * exponential(-0.5f * x * x)};
  constexpr float ROOT = 1.59576912f, CUBIC = 0.044715f;  // sqrt(8 / pi)
  const float near = fminf(fmaxf(x, -20), 20);            // s is flat beyond, and x^3 could overflow
  const Share s = sigmoid(ROOT * near * (1 + CUBIC * near * near));
  return {s.value, s.slope * ROOT * (1 + 3 * CUBIC * near * near)};
}

struct Activate {
  Matrix x, factor, out;
  Curve curve;
};

KERNEL(activate, 256, Activate, a) {
  for_each_pack(a.x.rows, a.x.columns, [&](int row, int column) {
    Pack y = load(a.x[row] + column);
    EACH(i) y.at[i] *= share_of(a.curve, y.at[i]).value;
    if (a.factor.data) {
      const Pack factor = load(a.factor[row] + column);
      EACH(i) y.at[i] *= factor.at[i];
    }
    store(a.out[row] + column, y);
  });
}

struct ActivateBackward {
  Matrix x, factor, out_gradient, x_gradient, factor_gradient;
  Curve curve;
};

KERNEL(activate_backward, 256, ActivateBackward, a) {
  for_each_pack(a.x.rows, a.x.columns, [&](int row, int column) {
    const Pack x = load(a.x[row] + column), dy = load(a.out_gradient[row] + column);
    Pack dx, d_factor;
    EACH(i) {
      const Share s = share_of(a.curve, x.at[i]);
      dx.at[i] = dy.at[i] * (s.value + x.at[i] * s.slope);
      d_factor.at[i] = dy.at[i] * (x.at[i] * s.value);
    }
    if (a.factor.data) {
      const Pack factor = load(a.factor[row] + column);
      EACH(i) dx.at[i] *= factor.at[i];
      store(a.factor_gradient[row] + column, d_factor);
    }
    store(a.x_gradient[row] + column, dx);
  });
}
