// A thin vector type. Only this file, quads.h, the int8 tiles, int16.h and bfloat16.h know about instruction sets.
//
// The build turns off the contraction of a * b + c, so that rounding never depends on how a loop was unrolled.
// Fused multiply-adds are asked for by name.
#pragma once

#define INLINE inline __attribute__((always_inline))

// A tile of the product keeps TILE_ROWS * TILE_VECTORS sums in registers, beside one row of B and one number of A.
#if defined(__AVX512F__)
constexpr int LANES = 16, TILE_ROWS = 6, TILE_VECTORS = 4;
#elif defined(__AVX2__)
constexpr int LANES = 8, TILE_ROWS = 6, TILE_VECTORS = 2;
#elif defined(__aarch64__)
constexpr int LANES = 4, TILE_ROWS = 4, TILE_VECTORS = 4;
#else
constexpr int LANES = 4, TILE_ROWS = 4, TILE_VECTORS = 2;
#endif

// V8 does all the loads of a loop's body first, so in a longer body it runs out of registers.
#if defined(__wasm__)
constexpr int DEPTH_UNROLL = 1;
#else
constexpr int DEPTH_UNROLL = 2;
#endif

using Floats = float __attribute__((vector_size(4 * LANES)));
using Ints = int __attribute__((vector_size(4 * LANES)));  // also what a comparison gives: -1 where true
using Bits = unsigned __attribute__((vector_size(4 * LANES)));
// Not with `using`, where clang ignores the alignment and the aliasing.
typedef float UnalignedFloats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
static_assert(alignof(UnalignedFloats) == 4);

constexpr float INFINITE = __builtin_inff();

INLINE Floats load(const float* from) { return *reinterpret_cast<const UnalignedFloats*>(from); }
INLINE void store(float* to, Floats x) { *reinterpret_cast<UnalignedFloats*>(to) = x; }
// Compilers fold the subtraction away, so any bits pass, as the words of pairs.h need.
INLINE Floats splat(float x) { return x - Floats{}; }

// Asks for a line to be brought into the level-2 cache. Any address will do. WebAssembly has no such instruction.
INLINE void fetch(const float* line) { __builtin_prefetch(line, 0, 2); }
// How far ahead to fetch in a pass over short rows, whose ends keep the processor from running ahead by itself.
constexpr int NUMBERS_AHEAD = 512;

template <int... I>
struct Sequence {};
template <int N, int... I>
struct CountTo : CountTo<N - 1, N - 1, I...> {};
template <int... I>
struct CountTo<0, I...> : Sequence<I...> {};

template <int... I>
INLINE Ints numbers_of(Sequence<I...>) { return Ints{I...}; }
INLINE Ints lane_numbers() { return numbers_of(CountTo<LANES>{}); }

#if defined(__AVX512F__)
INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
INLINE Floats square_root(Floats x) { return _mm512_sqrt_ps(x); }
INLINE bool any(Ints truths) { return _mm512_movepi32_mask(__m512i(truths)) != 0; }
INLINE Floats load_first(const float* from, int count) { return _mm512_maskz_loadu_ps((1 << count) - 1, from); }
INLINE void store_first(float* to, Floats x, int count) { _mm512_mask_storeu_ps(to, (1 << count) - 1, x); }
#else
#if defined(__AVX2__)
INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
INLINE Floats square_root(Floats x) { return _mm256_sqrt_ps(x); }
INLINE bool any(Ints truths) { return _mm256_movemask_ps(__m256(truths)) != 0; }
INLINE Floats load_first(const float* from, int count) {
  return _mm256_maskload_ps(from, __m256i(lane_numbers() < count));
}
#else
#if defined(__aarch64__)
INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
#else
INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return a * b + c; }
#endif
INLINE Floats square_root(Floats x) {
  return Floats{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]), __builtin_sqrtf(x[3])};
}
#if defined(__wasm__)
INLINE bool any(Ints truths) { return __builtin_wasm_bitmask_i32x4(truths) != 0; }
#else
INLINE bool any(Ints truths) { return truths[0] | truths[1] | truths[2] | truths[3]; }
#endif
INLINE Floats load_first(const float* from, int count) {
  return Floats{from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, count > 3 ? from[3] : 0};
}
#endif
INLINE void store_first(float* to, Floats x, int count) {
  for (int i = 0; i < LANES; i++)
    if (i < count) to[i] = x[i];
}
#endif

// Gives b where either is not a number.
INLINE Floats larger(Floats a, Floats b) { return a > b ? a : b; }

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, Ints{__VA_ARGS__})
#endif

// Lane i trades places with lane i ^ DISTANCE.
template <int DISTANCE, int... I>
INLINE Floats swap_lanes(Floats x, Sequence<I...>) { return SHUFFLE(x, x, (I ^ DISTANCE)...); }

template <int DISTANCE = LANES / 2>
INLINE float sum_of_lanes(Floats x) {
  if constexpr (DISTANCE == 0) return x[0];
  else return sum_of_lanes<DISTANCE / 2>(x + swap_lanes<DISTANCE>(x, CountTo<LANES>{}));
}

template <int DISTANCE = LANES / 2>
INLINE float largest_lane(Floats x) {
  if constexpr (DISTANCE == 0) return x[0];
  else return largest_lane<DISTANCE / 2>(larger(x, swap_lanes<DISTANCE>(x, CountTo<LANES>{})));
}

// Of two rows that lie SIZE apart, swaps the off-diagonal runs of SIZE lanes.
template <int SIZE, int... I>
INLINE void swap_corners(Floats& upper, Floats& lower, Sequence<I...>) {
  const Floats a = upper, b = lower;
  upper = SHUFFLE(a, b, (I & SIZE ? LANES + I - SIZE : I)...);
  lower = SHUFFLE(a, b, (I & SIZE ? LANES + I : I + SIZE)...);
}

// Transposes a square by swapping its off-diagonal quarters, then those of each quarter, and so on.
template <int SIZE = LANES / 2>
INLINE void transpose(Floats (&rows)[LANES]) {
#pragma GCC unroll 16
  for (int i = 0; i < LANES; i++)
    if (!(i & SIZE)) swap_corners<SIZE>(rows[i], rows[i + SIZE], CountTo<LANES>{});
  if constexpr (SIZE > 1) transpose<SIZE / 2>(rows);
}

// Lane i of the result is the sum of the lanes of x[i], in an order that is the same for every i.
template <class Vector, int SIZE = LANES / 2>
INLINE Vector sums_of_each(Vector (&x)[LANES]) {
#pragma GCC unroll 8
  for (int i = 0; i < SIZE; i++) {
    Floats upper = Floats(x[i]), lower = Floats(x[i + SIZE]);
    swap_corners<SIZE>(upper, lower, CountTo<LANES>{});
    x[i] = Vector(upper) + Vector(lower);
  }
  if constexpr (SIZE > 1) return sums_of_each<Vector, SIZE / 2>(x);
  else return x[0];
}

// A vector's worth of columns within a row. Only a row's last one may be partial.
template <bool WHOLE>
struct Columns {
  int first, count;

  INLINE Floats load(const float* row) const {
    if constexpr (WHOLE) return *reinterpret_cast<const UnalignedFloats*>(row + first);
    else return load_first(row + first, count);
  }
  INLINE void store(float* row, Floats x) const {
    if constexpr (WHOLE) *reinterpret_cast<UnalignedFloats*>(row + first) = x;
    else store_first(row + first, x, count);
  }
  INLINE void add_to(float* row, Floats x) const { store(row, load(row) + x); }
  // Puts `filler` in the lanes past the row's end, where `load` gives 0.
  INLINE Floats padded(Floats x, float filler) const {
    if constexpr (WHOLE) return x;
    else return lane_numbers() < count ? x : splat(filler);
  }
};

// Calls visit(Columns) along a row.
template <class Visit>
INLINE void across(int width, Visit visit) {
  int first = 0;
  for (; first + LANES <= width; first += LANES) visit(Columns<true>{first, LANES});
  if (first < width) visit(Columns<false>{first, width - first});
}
