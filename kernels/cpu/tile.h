// The innermost part of the matrix product: a few rows by a few vectors of the result, summed in registers.
#pragma once

constexpr int TILE_COLUMNS = TILE_VECTORS * LANES;

struct Tile {
  const float* a;  // A(i, k) = a[i * a_row + k * a_step]
  Offset a_row, a_step;
  const float* b;  // B(k, j) = b[k * b_step + j], readable up to a whole vector
  Offset b_step;
  float* out;
  Offset out_row;
  int depth, columns;
  const float* bias;
  bool accumulate, relu;
  const float* upcoming;  // upcoming[k * upcoming_step] is fetched into the cache while the sums keep the core busy
  Offset upcoming_step;
  const float *row_units, *column_units;  // where the factors are scaled to whole numbers, what a 1 stands for
};

struct Singles {
  static constexpr bool SCALED = false;
  static INLINE Floats multiply_add(Floats a, Floats b, Floats sums) { return ::multiply_add(a, b, sums); }
};

// Every element is summed in the order of k, whatever the tile's size: a row's result never depends on other rows.
template <class Factors, int ROWS, int VECTORS>
void multiply_tile(const Tile& tile) {
  const Offset a_row = tile.a_row, a_step = tile.a_step, b_step = tile.b_step, out_row = tile.out_row;
  float* const out = tile.out;
  Floats sums[ROWS][VECTORS];
#pragma GCC unroll 8
  for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 4
    for (int j = 0; j < VECTORS; j++) {
      sums[i][j] = Floats{};
      __builtin_prefetch(out + i * out_row + j * LANES, 1);
    }
  }

  const float *a = tile.a, *b = tile.b, *upcoming = tile.upcoming;
  const Offset upcoming_step = tile.upcoming_step;
  const auto step = [&]() __attribute__((always_inline)) {
    // Smaller tiles have no time to spare, unless their multiplications are slow.
    if constexpr (ROWS * VECTORS >= 16 || Factors::SCALED) fetch(upcoming);
    Floats b_row[VECTORS];
#pragma GCC unroll 4
    for (int j = 0; j < VECTORS; j++) b_row[j] = load(b + j * LANES);
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
      const Floats a_element = splat(a[i * a_row]);
#pragma GCC unroll 4
      for (int j = 0; j < VECTORS; j++) sums[i][j] = Factors::multiply_add(a_element, b_row[j], sums[i][j]);
    }
    a += a_step, b += b_step, upcoming += upcoming_step;
  };
  if constexpr (Factors::SCALED) {
#pragma GCC unroll 1  // it takes every register of AVX2, and in a longer body GCC finds too few
    for (int k = tile.depth; k > 0; k--) step();
  } else {
#pragma GCC unroll DEPTH_UNROLL
    for (int k = tile.depth; k > 0; k--) step();
  }

  const float* const bias = tile.bias;
  const bool accumulate = tile.accumulate, relu = tile.relu;
  const int last_count = tile.columns - (VECTORS - 1) * LANES;
  const auto finish = [&](int j, auto at) __attribute__((always_inline)) {
    const Floats offset = bias ? at.load(bias) : Floats{};
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
      Floats sum = sums[i][j];
      if constexpr (Factors::SCALED)
        sum = __builtin_convertvector(Ints(sum), Floats) * tile.row_units[i] * load(tile.column_units + at.first);
      sum += offset;
      if (accumulate) sum += at.load(out + i * out_row);
      at.store(out + i * out_row, relu ? larger(Floats{}, sum) : sum);
    }
  };
#pragma GCC unroll 4
  for (int j = 0; j < VECTORS - 1; j++) finish(j, Columns<true>{j * LANES, LANES});
  if (last_count == LANES) finish(VECTORS - 1, Columns<true>{(VECTORS - 1) * LANES, LANES});
  else finish(VECTORS - 1, Columns<false>{(VECTORS - 1) * LANES, last_count});
}

template <class Factors, int... I>
INLINE void multiply_tile(const Tile& tile, int rows, Sequence<I...>) {
  static constexpr void (*BY_SIZE[])(const Tile&) = {
      multiply_tile<Factors, I / TILE_VECTORS + 1, I % TILE_VECTORS + 1>...};
  BY_SIZE[(rows - 1) * TILE_VECTORS + (tile.columns - 1) / LANES](tile);
}

template <class Factors>
INLINE void multiply_tile(const Tile& tile, int rows) {
  multiply_tile<Factors>(tile, rows, CountTo<TILE_ROWS * TILE_VECTORS>{});
}
