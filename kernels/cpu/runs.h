// The int8 tile for AVX2. Its byte multiply gives 16-bit sums of two products, and widening those takes a second
// multiply. So sums stay in 16 bits for a run of quads, as long as the inputs prove that they fit, and the result is
// still exact. A tile's runs are planned once, and then meet every panel of the weights.
#pragma once

// The multiply wants one factor unsigned, so the weights are stored plus 128.
constexpr int WEIGHT_FLIP = int(0x80808080);

// With weights within 127, a sum fits in 16 bits while the magnitudes of its inputs add up to no more than this.
constexpr short MOST_IN_A_RUN = 32767 / 127;

// A plan is a list of vectors, with a lane for each row of the tile, and this one more. Each run has a head: the sums
// to start from, which undo the weights' 128, and its number of steps. Each step has the rows' quads, and the byte at
// which their weights lie in a panel. A head with no steps ends the plan.
constexpr int COUNT_OR_PLACE = QUAD_ROWS;

// The most that a tile's plan takes: a word may be halved, and may start a run.
constexpr int plan_vectors(int words) { return 3 * words + 1; }

using SignedBytes = signed char __attribute__((vector_size(4 * LANES)));
using WrappingShorts = unsigned short __attribute__((vector_size(4 * LANES)));

INLINE Shorts pair_products(Ints unsigned_bytes, Ints signed_bytes) {
  return Shorts(_mm256_maddubs_epi16(__m256i(unsigned_bytes), __m256i(signed_bytes)));
}
INLINE Shorts pair_sums(Ints quads) { return pair_products(0x01010101 + Ints{}, quads); }
INLINE Shorts pair_magnitudes(Ints quads) { return pair_sums(Ints(_mm256_abs_epi8(__m256i(quads)))); }
INLINE bool is_zero(Ints x) { return _mm256_testz_si256(__m256i(x), __m256i(x)); }

// Plans `count` rows from `first` on, and returns the plan's end.
inline Ints* plan_tile(QuantizedRows rows, int first, int count, Ints* plan) {
  Ints* head = plan++;
  Shorts magnitudes{}, sums{};
  const auto end_run = [&]() __attribute__((always_inline)) {
    *head = lane_numbers() == COUNT_OR_PLACE ? int(plan - head - 1) : Ints(WrappingShorts(-sums) << 7);
    head = plan++;
    magnitudes = sums = Shorts{};
  };
  const auto add_step = [&](Ints quads, int word) __attribute__((always_inline)) {
    if (!is_zero(Ints(magnitudes + pair_magnitudes(quads) > MOST_IN_A_RUN))) end_run();
    magnitudes += pair_magnitudes(quads);
    sums += pair_sums(quads);
    *plan++ = lane_numbers() == COUNT_OR_PLACE ? 4 * word * TILE_COLUMNS : quads;
  };
  for (int word = 0; word < rows.words; word += LANES) {
    Floats square[LANES];
#pragma GCC unroll 8
    for (int i = 0; i < LANES; i++) square[i] = i < count ? load(rows[first + i] + word) : Floats{};
    transpose(square);
    for (int i = 0; i < LANES; i++) {
      Ints quads = Ints(square[i]);
      if (is_zero(quads)) continue;  // as it often is after a ReLU
      // The multiply itself saturates if a pair's inputs of one sign pass 128 together. Their halves cannot.
      if (!is_zero(Ints(pair_magnitudes(quads) + Shorts(_mm256_abs_epi16(__m256i(pair_sums(quads)))) > 256))) {
        const SignedBytes half = SignedBytes(quads) >> 1;
        add_step(Ints(half), word + i);
        quads = Ints(SignedBytes(quads) - half);
      }
      add_step(quads, word + i);
    }
  }
  end_run();
  *head = Ints{};
  return plan;
}

// The plan undoes the weights' 128.
inline Ints sums_at_zero(const float*, int) { return Ints{}; }

template <int ROWS>
void multiply_quad_tile(const QuadTile& tile) {
  Ints sums[ROWS][TILE_VECTORS];
#pragma GCC unroll 16
  for (int i = 0; i < ROWS * TILE_VECTORS; i++) {
    Ints zero{};
    asm("" : "+x"(zero));  // or GCC clears them with a string instruction, which is slow to start
    sums[i / TILE_VECTORS][i % TILE_VECTORS] = zero;
  }
  const Word* step = reinterpret_cast<const Word*>(tile.plan);
  const char* const b = reinterpret_cast<const char*>(tile.b);
  const float* upcoming = tile.upcoming;
  const Offset upcoming_step = tile.upcoming_step;
  while (int count = step[COUNT_OR_PLACE]) {
    WrappingShorts run[ROWS][TILE_VECTORS];
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) run[i][0] = run[i][1] = WrappingShorts(step[i] + Ints{});
    step += LANES;
    do {
      fetch(upcoming);
      upcoming += upcoming_step;
      const float* const weights = reinterpret_cast<const float*>(b + step[COUNT_OR_PLACE]);
      const Ints left = Ints(load(weights)), right = Ints(load(weights + LANES));
#pragma GCC unroll 8
      for (int i = 0; i < ROWS; i++) {
        const Ints quad = step[i] + Ints{};
        run[i][0] += WrappingShorts(pair_products(left, quad));
        run[i][1] += WrappingShorts(pair_products(right, quad));
        asm("" : "+x"(run[i][0]), "+x"(run[i][1]));  // or GCC copies the sums about, and runs out of registers
      }
      step += LANES;
    } while (--count);
#pragma GCC unroll 8
    for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 2
      for (int j = 0; j < TILE_VECTORS; j++) {
        sums[i][j] += Ints(_mm256_madd_epi16(__m256i(run[i][j]), _mm256_set1_epi16(1)));
        asm("" : "+m"(sums[i][j]));
      }
    }
  }
  tile.finish(sums);
}
