// Elementary functions and dropout on vectors. There is no C library here.
#pragma once

// e^x for x up to 88, within 3e-7; exactly 0 below -87. With x = n ln 2 + r, e^x = 2^n e^r, and |r| < 0.35.
INLINE Floats exponential(Floats x) {
  constexpr float ROUNDER = 12582912 + 127;  // 1.5 * 2^23 leaves no bits for a fraction; 127 is the exponent's bias
  const Floats biased = multiply_add(x, splat(1.44269504f), splat(ROUNDER));
  const Floats n = biased - ROUNDER;
  // ln 2 in two parts, the first so short that n times it is exact.
  const Floats r = multiply_add(n, splat(2.12194440e-4f), multiply_add(n, splat(-0.693359375f), x));
  Floats series = splat(1.f / 720);
  series = multiply_add(series, r, splat(1.f / 120));
  series = multiply_add(series, r, splat(1.f / 24));
  series = multiply_add(series, r, splat(1.f / 6));
  series = multiply_add(series, r, splat(1.f / 2));
  series = multiply_add(series, r, splat(1));
  series = multiply_add(series, r, splat(1));
  return x < -87.f ? Floats{} : series * Floats(Bits(biased) << 23);
}

// ln x for positive x. With x = 2^n m and m near 1, ln m = 2 (s + s^3/3 + s^5/5 + ...) for s = (m - 1) / (m + 1).
INLINE Floats logarithm(Floats x) {
  constexpr int BITS_OF_ROOT_HALF = 0x3f3504f3;
  const Ints n = (Ints(x) - BITS_OF_ROOT_HALF) >> 23;
  const Floats m = Floats(Bits(x) - (Bits(n) << 23));
  const Floats s = (m - 1.f) / (m + 1.f), s2 = s * s;
  const Floats series = 2.f + s2 * (2.f / 3 + s2 * (2.f / 5 + s2 * (2.f / 7 + s2 * (2.f / 9))));
  const Floats result = __builtin_convertvector(n, Floats) * 0.693147181f + s * series;
  return x < INFINITE ? result : x;
}

INLINE float logarithm(float x) { return logarithm(splat(x))[0]; }

INLINE Floats sigmoid(Floats x) { return 1.f / (1.f + exponential(-larger(splat(-87), x))); }

// The hash of kernels.ts and random.ts.
struct Dropout {
  static constexpr unsigned GOLDEN = 0x9e3779b9;
  float rate;
  unsigned key;
  int least_kept = int(rate * (1 << 24));
  float kept_scale = 1 / (1 - rate);

  template <class Word>
  static INLINE Word scramble(Word x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
  }

  template <class Word>
  INLINE Word seed_of(Word row) const { return scramble(key + row * GOLDEN); }

  // 0 for the elements that are dropped, and 1 / (1 - rate) for the others.
  INLINE Floats factors(Bits seeds, Bits columns) const {
    if (least_kept == 0) return splat(kept_scale);
    const Ints draws = Ints(scramble(seeds + columns * GOLDEN) >> 8);
    return draws >= least_kept ? splat(kept_scale) : Floats{};
  }

  INLINE Floats factors(unsigned seed, int first_column) const {
    return factors(seed + Bits{}, Bits(first_column + lane_numbers()));
  }
};
