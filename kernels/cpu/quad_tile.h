// The int8 tile, where quads.h can add the products of whole quads to 32-bit sums. runs.h takes its place otherwise.
#pragma once

constexpr int WEIGHT_FLIP = 0;

// There is nothing to plan.
constexpr bool HAS_PLANS = false;
constexpr int plan_vectors(int) { return 0; }
INLINE Ints* plan_runs(QuantizedRows, int, int, Ints* plan) { return plan; }

// What an output's sum comes to when all inputs are 0, for a vector of outputs in a panel.
inline Ints sums_at_zero(const float* weights, int words) {
  Ints zeros[PLANES], sums{};
  for (int plane = 0; plane < PLANES; plane++) zeros[plane] = plane_of(Ints{}, plane);
  for (int word = 0; word < words; word++)
    sums = add_quad_products(sums, zeros, Ints(load(weights + word * TILE_COLUMNS)));
  return sums;
}

template <int ROWS>
void multiply_quad_tile(const QuadTile& tile) {
  Ints sums[ROWS][TILE_VECTORS];
#pragma GCC unroll 8
  for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 4
    for (int j = 0; j < TILE_VECTORS; j++) sums[i][j] = -Ints(load(tile.sums_at_zero + j * LANES));
  }

  const Word* a = reinterpret_cast<const Word*>(tile.a);
  const float *b = tile.b, *upcoming = tile.upcoming;
  const Offset a_row = tile.a_row, plane_words = tile.plane_words, upcoming_step = tile.upcoming_step;
#pragma GCC unroll 2
  for (int k = tile.depth; k > 0; k--, a++, b += TILE_COLUMNS, upcoming += upcoming_step) {
    __builtin_prefetch(upcoming, 0, 2);
    Ints weights[TILE_VECTORS];
#pragma GCC unroll 4
    for (int j = 0; j < TILE_VECTORS; j++) weights[j] = Ints(load(b + j * LANES));
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
      Ints inputs[PLANES];
#pragma GCC unroll 2
      for (int plane = 0; plane < PLANES; plane++) inputs[plane] = a[i * a_row + plane * plane_words] + Ints{};
#pragma GCC unroll 4
      for (int j = 0; j < TILE_VECTORS; j++) sums[i][j] = add_quad_products(sums[i][j], inputs, weights[j]);
    }
  }
  tile.finish(sums);
}
