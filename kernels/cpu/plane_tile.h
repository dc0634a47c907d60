// The int8 tile for WebAssembly, which multiplies only 16-bit numbers. With its even byte stored plus 128, a pair of
// weights reads as the one number w = 256 odd + even + 128. Inputs a and b then need only one shift of it:
//
//   a even + b odd = a w + (b - 256 a) (w >> 8) - 128 a
//
// A tile's factors a and b - 256 a are planned once, and then meet every panel of the weights.
#pragma once

static_assert(QUAD_ROWS == LANES && PLANES == 2 && TILE_VECTORS == 2);

constexpr int WEIGHT_FLIP = 0x00800080;

// What a plan starts with. Its steps follow, in one of two forms.
// Dense: for each word, a vector of each plane, with a lane for each row.
// Sparse, as after a ReLU: row after row, a SparseStep for each quad that is not 0. The sums are the same.
struct __attribute__((may_alias)) PlanHead {
  int first_sums[QUAD_ROWS];  // which undo the weights' 128
  int counts[QUAD_ROWS];      // of sparse steps

  static constexpr int DENSE = -1;
};

struct __attribute__((may_alias)) SparseStep {
  int factors[PLANES];
  int place;  // the byte at which its weights lie in a panel
};

constexpr int plan_vectors(int words) { return 2 + PLANES * words; }

// A vector of a row's words, as the factors of one plane.
INLINE Ints factors_of(QuantizedRows rows, int row, int word, int plane) {
  const Shorts even = Shorts(load(rows[row] + word));
  return Ints(plane == 0 ? even : Shorts(load(rows[row] + rows.words + word)) - even * 256);
}

INLINE Ints is_set(QuantizedRows rows, int row, int word) {
  return (Ints(load(rows[row] + word)) | Ints(load(rows[row] + rows.words + word))) != 0;
}

inline Ints* plan_dense(QuantizedRows rows, int first, int count, PlanHead& head) {
  head.counts[0] = PlanHead::DENSE;
  float* const steps = reinterpret_cast<float*>(&head + 1);
  for (int word = 0; word < rows.words; word += LANES) {
#pragma GCC unroll 2
    for (int plane = 0; plane < PLANES; plane++) {
      Floats square[LANES];
#pragma GCC unroll 4
      for (int i = 0; i < LANES; i++) square[i] = Floats(factors_of(rows, first + lesser(i, count - 1), word, plane));
      transpose(square);
#pragma GCC unroll 4
      for (int i = 0; i < LANES; i++) store(steps + ((word + i) * PLANES + plane) * LANES, square[i]);
    }
  }
  return reinterpret_cast<Ints*>(&head) + plan_vectors(rows.words);
}

inline Ints* plan_sparse(QuantizedRows rows, int first, int count, PlanHead& head) {
  SparseStep *const start = reinterpret_cast<SparseStep*>(&head + 1), *next = start;
  for (int row = 0; row < count; row++) {
    const SparseStep* const row_start = next;
    for (int word = 0; word < rows.words; word += LANES) {
      const Ints even = factors_of(rows, first + row, word, 0), odd = factors_of(rows, first + row, word, 1);
      const Ints set = is_set(rows, first + row, word);
#pragma GCC unroll 4
      for (int i = 0; i < LANES; i++) *next = {{even[i], odd[i]}, 4 * (word + i) * TILE_COLUMNS}, next -= set[i];
    }
    head.counts[row] = int(next - row_start);
  }
  return reinterpret_cast<Ints*>(start) + divide_up(int((next - start) * sizeof(SparseStep)), sizeof(Ints));
}

// Plans `count` rows from `first` on, and returns the plan's end.
inline Ints* plan_tile(QuantizedRows rows, int first, int count, Ints* plan) {
  PlanHead& head = *reinterpret_cast<PlanHead*>(plan);
  const auto total = [](Ints x) { return x[0] + x[1] + x[2] + x[3]; };
  Ints set{};
  for (int row = 0; row < count; row++) {
    Ints sums{};
    for (int word = 0; word < rows.words; word += LANES) {
      sums += pair_products(factors_of(rows, first + row, word, 0), WEIGHT_FLIP + Ints{});
      set -= is_set(rows, first + row, word);
    }
    head.first_sums[row] = -total(sums);
  }
  // A sparse step takes half as much time and memory again.
  return 8 * total(set) < 5 * count * rows.words ? plan_sparse(rows, first, count, head) : plan_dense(rows, first, count, head);
}

// The plan undoes the weights' 128.
inline Ints sums_at_zero(const float*, int) { return Ints{}; }

// A sum may wrap round before both planes are in it.
INLINE void add_products(Ints (&sums)[TILE_VECTORS], int factors, const float* weights, int plane) {
#pragma GCC unroll 2
  for (int j = 0; j < TILE_VECTORS; j++) {
    const Shorts pairs = Shorts(load(weights + j * LANES));
    sums[j] = Ints(Bits(sums[j]) + Bits(pair_products(factors + Ints{}, Ints(plane == 0 ? pairs : pairs >> 8))));
  }
}

// Hides where a pointer came from. Otherwise clang adds each constant to it, which a load would do for nothing.
template <class Pointer>
INLINE void hide_origin(Pointer& pointer) { asm("" : "+r"(pointer)); }

// Adds the products of the planes from FIRST up to END.
template <int FIRST, int END, int ROWS>
INLINE void add_dense(Ints (&sums)[ROWS][TILE_VECTORS], const PlanHead& head, const QuadTile& tile) {
  const Word* step = reinterpret_cast<const Word*>(&head + 1);
  const float *b = tile.b, *const end = b + tile.depth * TILE_COLUMNS;
#pragma GCC unroll 1
  do {
    hide_origin(step), hide_origin(b);
#pragma GCC unroll 2
    for (int plane = FIRST; plane < END; plane++) {
#pragma GCC unroll 4
      for (int i = 0; i < ROWS; i++) add_products(sums[i], step[plane * LANES + i], b, plane);
    }
    step += PLANES * LANES, b += TILE_COLUMNS;
  } while (b != end);
}

template <int ROWS>
INLINE void add_sparse(Ints (&sums)[ROWS][TILE_VECTORS], const PlanHead& head, const QuadTile& tile) {
  const SparseStep* step = reinterpret_cast<const SparseStep*>(&head + 1);
  const char* const b = reinterpret_cast<const char*>(tile.b);
#pragma GCC unroll 4
  for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 1
    for (const SparseStep* const end = step + head.counts[i]; step != end; step++) {
      hide_origin(step);
      const float* weights = reinterpret_cast<const float*>(b + step->place);
      hide_origin(weights);
      add_products(sums[i], step->factors[0], weights, 0), add_products(sums[i], step->factors[1], weights, 1);
    }
  }
}

template <int ROWS>
void multiply_quad_tile(const QuadTile& tile) {
  const PlanHead& head = *reinterpret_cast<const PlanHead*>(tile.plan);
  Ints sums[ROWS][TILE_VECTORS];
#pragma GCC unroll 4
  for (int i = 0; i < ROWS; i++) sums[i][0] = sums[i][1] = head.first_sums[i] + Ints{};
  // V8 does all the loads of a loop's body first, so with more rows it has registers for only one plane.
  if (head.counts[0] != PlanHead::DENSE) add_sparse(sums, head, tile);
  else if constexpr (ROWS <= 2) add_dense<0, 2>(sums, head, tile);
  else add_dense<0, 1>(sums, head, tile), add_dense<1, 2>(sums, head, tile);
  tile.finish(sums);
}
