// Activations of the form x * s(x), each times an optional factor.
#pragma once

struct Share {
  Floats value, slope;  // s(x) and s'(x)
};

// Beyond this the two GELUs are flat, and a power of x could overflow.
INLINE Floats within_curve(Floats x) { return -larger(splat(-20), -larger(splat(-20), x)); }

INLINE Share step(Floats x) { return {x > 0.f ? splat(1) : Floats{}, Floats{}}; }

INLINE Share logistic(Floats x) {
  const Floats s = x > -87.f ? sigmoid(x) : Floats{};
  return {s, s * (1.f - s)};
}

// The normal distribution function, within 1e-7: Abramowitz and Stegun, 26.2.17.
INLINE Share normal(Floats unbounded) {
  const Floats x = within_curve(unbounded), density = 0.398942280f * exponential(-0.5f * x * x);
  const Floats t = 1.f / (1.f + 0.2316419f * larger(x, -x));
  const Floats series = 0.319381530f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f)));
  const Floats tail = density * t * series;
  return {x < 0.f ? tail : 1.f - tail, density};
}

INLINE Share nearly_normal(Floats unbounded) {
  constexpr float ROOT = 1.595769122f, CUBIC = 0.044715f;  // the root of 8 / pi
  const Floats x = within_curve(unbounded);
  const Share s = logistic(ROOT * x * (1.f + CUBIC * x * x));
  return {s.value, s.slope * ROOT * (1.f + 3 * CUBIC * x * x)};
}

template <Share (*SHARE)(Floats)>
struct Curve {
  static INLINE Share share(Floats x) { return SHARE(x); }
};

// Calls body(curve) with the curve of this number in kernels.ts, so that each gets a loop of its own.
template <class Body>
void with_curve(int number, const Body& body) {
  if (number == 0) body(Curve<step>{});
  else if (number == 1) body(Curve<logistic>{});
  else if (number == 2) body(Curve<normal>{});
  else body(Curve<nearly_normal>{});
}

inline void activate(Team* team, Arguments in) {
  with_curve(in.integer(), [&](auto curve) {
    const Matrix input = in.matrix(), factor = in.matrix(), out = in.matrix();
    for_each_row(team, out.rows, out.columns, [&](int row) {
      float *const from = input[row], *const times = factor ? factor[row] : nullptr, *const to = out[row];
      across(out.columns, [&](auto at) {
        const Floats x = at.load(from), y = x * curve.share(x).value;
        at.store(to, times ? y * at.load(times) : y);
      });
    });
  });
}

inline void activate_backward(Team* team, Arguments in) {
  const int number = in.integer();
  const Matrix input = in.matrix(), factor = in.matrix(), d_out = in.matrix(), d_input = in.matrix(), d_factor = in.matrix();
  with_curve(number, [&](auto curve) {
    for_each_row(team, input.rows, input.columns, [&](int row) {
      across(input.columns, [&](auto at) {
        const Floats x = at.load(input[row]);
        const Share s = curve.share(x);
        Floats dy = at.load(d_out[row]);
        if (factor) {
          at.store(d_factor[row], dy * x * s.value);
          dy *= at.load(factor[row]);
        }
        at.store(d_input[row], dy * (s.value + x * s.slope));
      });
    });
  });
}
