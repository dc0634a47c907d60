// The product of float32 rows with int8 weights. Each row gets a scale of its own, and the sums are exact, so a row's
// result depends on no other row.
#pragma once

typedef int Word __attribute__((may_alias));

// Rows as quads: row r's planes lie one after another, `words` apart.
struct QuantizedRows {
  float* data;
  int words;  // a whole number of vectors

  static int floats_per_row(int depth) { return PLANES * round_up(divide_up(depth, 4), LANES) + LANES; }
  QuantizedRows(float* memory, int depth) : data(memory), words(round_up(divide_up(depth, 4), LANES)) {}

  Offset stride() const { return PLANES * words + LANES; }
  float* operator[](int row) const { return data + row * stride(); }
  float& scale(int row) const { return (*this)[row][PLANES * words]; }
  Word& has_negatives(int row) const { return reinterpret_cast<Word*>((*this)[row])[PLANES * words + 1]; }
};

constexpr float ROUNDER = 12582912;  // 1.5 * 2^23: adding it leaves the nearest integer in the lowest bits

// The largest magnitude becomes 127, or less if the mean one would pass this. AVX2's product takes longer the larger its
// inputs are (runs.h), and a row without outliers keeps more precision at this size than one with them does at 127.
constexpr float MOST_MEAN_MAGNITUDE = 14;
// A narrower row has little time to save.
constexpr int NARROWEST_COARSE_ROW = 128;

inline void quantize_row(const float* x, int depth, QuantizedRows rows, int row) {
  Floats above{}, below{}, magnitudes{};
  across(depth, [&](auto at) {
    const Floats numbers = at.load(x);
    above = larger(numbers, above), below = larger(-numbers, below), magnitudes += larger(numbers, -numbers);
  });
  const float largest = largest_lane(larger(above, below)), fitting = MOST_MEAN_MAGNITUDE * depth * (largest / sum_of_lanes(magnitudes));
  // A row of zeros makes `fitting` NaN, which is not under 127.
  const float top = depth >= NARROWEST_COARSE_ROW && fitting < 127 ? int(fitting + 0.5f) : 127, factor = largest > 1e-30f ? top / largest : 0;
  rows.scale(row) = largest / top;
  rows.has_negatives(row) = any(below > 0.f);

  float* const quads = rows[row];
  store(quads + rows.words - LANES, Floats{});
  across(depth, [&](auto at) {
    *reinterpret_cast<Bytes*>(quads + at.first / 4) = lowest_bytes(Ints(at.load(x) * factor + ROUNDER));
  });
  for (int word = 0; word < rows.words; word += LANES) {
    const Ints plain = Ints(load(quads + word));
    for (int plane = 0; plane < PLANES; plane++) store(quads + plane * rows.words + word, Floats(plane_of(plain, plane)));
  }
}

// Turns a tile's integer sums into its outputs. `tile.a` is its first quantized row.
struct QuadTile : Tile {
  int plane_words;
  const float *scales, *sums_at_zero;  // of its columns
  const Ints* plan;                    // what `plan_tile` made, if anything

  template <int ROWS>
  INLINE void finish(const Ints (&sums)[ROWS][TILE_VECTORS]) const {
    // Copies, which no store can be thought to change.
    const float *const row_scales = a + PLANES * plane_words, *const column_scales = scales, *const offsets = bias;
    float* const first = out;
    const Offset from_row = a_row, to_row = out_row;
    const Floats floor = splat(relu ? 0 : -INFINITE);
    const auto write = [&](int j, auto at) __attribute__((always_inline)) {
      const Floats scale = at.load(column_scales), offset = offsets ? at.load(offsets) : Floats{};
#pragma GCC unroll 8
      for (int i = 0; i < ROWS; i++) {
        const Floats sum = __builtin_convertvector(sums[i][j], Floats);
        at.store(first + i * to_row, larger(floor, sum * (scale * row_scales[i * from_row]) + offset));
      }
    };
#pragma GCC unroll 4
    for (int j = 0; j < TILE_VECTORS; j++) {
      const int left = columns - j * LANES;
      if (left >= LANES) write(j, Columns<true>{j * LANES, LANES});
      else if (left > 0) write(j, Columns<false>{j * LANES, left});
    }
  }
};
