// The product of float32 rows with int8 weights. Each row gets a scale of its own, and the sums are exact, so a row's
// result depends on no other row.
#pragma once

using Word = int __attribute__((may_alias));

// Rows as quads: row r's planes lie one after another, `words` apart.
struct QuantizedRows {
  float* data;
  int words;  // a whole number of vectors

  static int floats_per_row(int depth) { return PLANES * round_up(divide_up(depth, 4), LANES) + LANES; }
  QuantizedRows(float* memory, int depth) : data(memory), words(round_up(divide_up(depth, 4), LANES)) {}

  Offset stride() const { return PLANES * words + LANES; }
  float* operator[](int row) const { return data + row * stride(); }
  float& scale(int row) const { return (*this)[row][PLANES * words]; }
};

// The largest magnitude becomes 127.
inline void quantize_row(const float* x, int depth, QuantizedRows rows, int row) {
  using Bytes = char __attribute__((vector_size(LANES), aligned(1), may_alias));
  constexpr float ROUNDER = 12582912;  // 1.5 * 2^23: adding it leaves the nearest integer in the lowest bits
  Floats magnitudes{};
  across(depth, [&](auto at) { magnitudes = larger(Floats(Bits(at.load(x)) & 0x7fffffff), magnitudes); });
  const float largest = largest_lane(magnitudes), factor = largest > 1e-30f ? 127 / largest : 0;
  rows.scale(row) = largest / 127;

  float* const quads = rows[row];
  store(quads + rows.words - LANES, Floats{});
  across(depth, [&](auto at) {
    *reinterpret_cast<Bytes*>(quads + at.first / 4) = __builtin_convertvector(Ints(at.load(x) * factor + ROUNDER), Bytes);
  });
  for (int word = 0; word < rows.words; word += LANES) {
    const Ints plain = Ints(load(quads + word));
    for (int plane = 0; plane < PLANES; plane++) store(quads + plane * rows.words + word, Floats(plane_of(plain, plane)));
  }
}

// What an output's sum comes to when all inputs are 0, for a vector of outputs in a panel.
inline Ints sums_at_zero(const float* weights, int words) {
  Ints zeros[PLANES], sums{};
  for (int plane = 0; plane < PLANES; plane++) zeros[plane] = plane_of(Ints{}, plane);
  for (int word = 0; word < words; word++)
    sums = add_quad_products(sums, zeros, Ints(load(weights + word * TILE_COLUMNS)));
  return sums;
}

// `tile.a` and `tile.b` hold quads. The scales and sums at zero are those of the tile's columns.
struct QuadTile : Tile {
  int plane_words;
  const float *scales, *sums_at_zero;
};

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

  const float *const row_scales = tile.a + PLANES * plane_words, *const bias = tile.bias;
  float* const out = tile.out;
  const Offset out_row = tile.out_row;
  const Floats floor = splat(tile.relu ? 0 : -INFINITE);
  const auto finish = [&](int j, auto at) __attribute__((always_inline)) {
    const Floats scales = at.load(tile.scales), offset = bias ? at.load(bias) : Floats{};
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
      const Floats sum = __builtin_convertvector(sums[i][j], Floats);
      at.store(out + i * out_row, larger(floor, sum * (scales * row_scales[i * a_row]) + offset));
    }
  };
#pragma GCC unroll 4
  for (int j = 0; j < TILE_VECTORS; j++) {
    const int left = tile.columns - j * LANES;
    if (left >= LANES) finish(j, Columns<true>{j * LANES, LANES});
    else if (left > 0) finish(j, Columns<false>{j * LANES, left});
  }
}

template <int... I>
INLINE void multiply_quad_tile(const QuadTile& tile, int rows, Sequence<I...>) {
  static constexpr void (*BY_ROWS[])(const QuadTile&) = {multiply_quad_tile<I + 1>...};
  BY_ROWS[rows - 1](tile);
}
