// The int8 tile, where quads.h can add the products of whole quads to 32-bit sums. runs.h takes its place for AVX2, and
// plane_tile.h for WebAssembly.
#pragma once

constexpr int WEIGHT_FLIP = 0;

// After a ReLU, nineteen inputs in twenty may be 0. A tile with few enough quads that are not gets a plan: for each row,
// their number and then their places. Rows then go one by one, at twice the cost for a quad, and the sums are the same.
constexpr int plan_vectors(int words) { return divide_up(QUAD_ROWS * (words + 1), LANES) + 1; }

// Writes `first + i` for each lane i that is true, and returns the end of those. It may write up to a vector.
INLINE Word* append_true_lanes(Word* to, Ints truths, int first) {
#if defined(__AVX512F__)
  const __mmask16 mask = _mm512_movepi32_mask(__m512i(truths));
  _mm512_storeu_si512(to, _mm512_maskz_compress_epi32(mask, __m512i(lane_numbers() + first)));
  return to + __builtin_popcount(mask);
#else
  for (int i = 0; i < LANES; i++) *to = first + i, to -= truths[i];
  return to;
#endif
}

inline Ints* plan_tile(QuantizedRows rows, int first, int count, Ints* plan) {
  Word* const start = reinterpret_cast<Word*>(plan);
  Word* next = start;
  for (int row = 0; row < count; row++) {
    const float* const quads = rows[first + row];
    if (rows.has_negatives(first + row)) return plan;
    Word* const head = next++;
    for (int word = 0; word < rows.words; word += LANES) {
      Ints set{};
      for (int plane = 0; plane < PLANES; plane++) set |= Ints(load(quads + plane * rows.words + word)) ^ plane_of(Ints{}, plane);
      next = append_true_lanes(next, set != 0, word);
    }
    *head = int(next - head - 1);
    if (5 * (next - start) > 2 * (row + 1) * rows.words) return plan;
  }
  return plan + divide_up(int(next - start), LANES);
}

// What an output's sum comes to when all inputs are 0, for a vector of outputs in a panel.
inline Ints sums_at_zero(const float* weights, int words) {
  Ints zeros[PLANES], sums{};
  for (int plane = 0; plane < PLANES; plane++) zeros[plane] = plane_of(Ints{}, plane);
  for (int word = 0; word < words; word++)
    sums = add_quad_products(sums, zeros, Ints(load(weights + word * TILE_COLUMNS)));
  return sums;
}

// No input is negative, so none needs the offset that `plane_of` may have added.
template <int ROWS>
void multiply_sparse_tile(const QuadTile& tile) {
  Ints sums[ROWS][TILE_VECTORS];
  const Word* places = reinterpret_cast<const Word*>(tile.plan);
  const float *const b = tile.b, *upcoming = tile.upcoming;
  const float* const upcoming_end = upcoming + tile.depth * tile.upcoming_step;
  const Offset plane_words = tile.plane_words;
  for (int i = 0; i < ROWS; i++) {
    const Word* const a = reinterpret_cast<const Word*>(tile.a) + i * tile.a_row;
    Ints row[TILE_VECTORS] = {};
    for (int left = *places++; left > 0; left--) {
      const Offset word = *places++;
      if (upcoming < upcoming_end) fetch(upcoming), fetch(upcoming + 16), upcoming += 32;
      Ints inputs[PLANES];
#pragma GCC unroll 2
      for (int plane = 0; plane < PLANES; plane++) inputs[plane] = a[plane * plane_words + word] ^ plane_of(Ints{}, plane);
#pragma GCC unroll 4
      for (int j = 0; j < TILE_VECTORS; j++)
        row[j] = add_quad_products(row[j], inputs, Ints(load(b + word * TILE_COLUMNS + j * LANES)));
    }
#pragma GCC unroll 4
    for (int j = 0; j < TILE_VECTORS; j++) sums[i][j] = row[j];
  }
  tile.finish(sums);
}

template <int ROWS>
void multiply_quad_tile(const QuadTile& tile) {
  if (tile.plan) return multiply_sparse_tile<ROWS>(tile);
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
    fetch(upcoming);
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
