// The hash of src/backends/kernels.ts.
#pragma once

#include "matrix.cuh"

struct Dropout {
  static constexpr unsigned GOLDEN = 0x9e3779b9;
  Varying<unsigned> key;
  unsigned threshold;  // floor(rate * 2^24)
  float kept_scale;    // 1 / (1 - rate)

  static DEVICE unsigned scramble(unsigned x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
  }

  DEVICE unsigned seed_of(unsigned row) const { return scramble(key.get() + row * GOLDEN); }

  DEVICE float factor(unsigned seed, unsigned column) const {
    return threshold == 0 || scramble(seed + column * GOLDEN) >> 8 >= threshold ? kept_scale : 0;
  }
};
