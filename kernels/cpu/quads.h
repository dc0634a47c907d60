// Exact sums of products of 8-bit integers, for each instruction set. A 32-bit lane holds a quad: the numbers of four
// neighbouring k. An input quad is prepared once, as PLANES words, and then meets many weights.
#pragma once

using Shorts = short __attribute__((vector_size(4 * LANES)));
typedef char Bytes __attribute__((vector_size(LANES), aligned(1), may_alias));

INLINE Bytes lowest_bytes(Ints x) {
  // GCC would take the lanes out one by one.
#if defined(__AVX512F__)
  return Bytes(_mm512_cvtepi32_epi8(__m512i(x)));
#elif defined(__AVX2__)
  const __m256i halves = _mm256_shuffle_epi8(__m256i(x), _mm256_set1_epi32(0x0c080400));
  return Bytes(_mm_unpacklo_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1))[0]);
#else
  return __builtin_convertvector(x, Bytes);
#endif
}

#if defined(__AVX512F__)

// VNNI multiplies unsigned by signed bytes, so 128 is added to the inputs. Packing notes what that adds to each sum.
constexpr int PLANES = 1, QUAD_ROWS = 6;
INLINE Ints plane_of(Ints quads, int) { return quads ^ int(0x80808080); }
INLINE Ints add_quad_products(Ints sums, const Ints (&inputs)[PLANES], Ints weights) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs[0]), "v"(weights));  // GCC copies the intrinsic's sums about
  return sums;
}

#elif defined(__AVX2__)

// It has no instruction for a whole quad, so tiles sum in runs.h instead.
#define SUMS_IN_RUNS
constexpr int PLANES = 1, QUAD_ROWS = 6;
INLINE Ints plane_of(Ints quads, int) { return quads; }
// The inputs' signs move to the weights. Two products of magnitudes within 127 fit in 16 bits.
INLINE Ints add_quad_products(Ints sums, const Ints (&inputs)[PLANES], Ints weights) {
  const __m256i a = __m256i(inputs[0]);
  const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(a), _mm256_sign_epi8(__m256i(weights), a));
  return sums + Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

#elif defined(__ARM_FEATURE_DOTPROD)

constexpr int PLANES = 1, QUAD_ROWS = 5;
INLINE Ints plane_of(Ints quads, int) { return quads; }
INLINE Ints add_quad_products(Ints sums, const Ints (&inputs)[PLANES], Ints weights) {
  return Ints(vdotq_s32(int32x4_t(sums), int8x16_t(inputs[0]), int8x16_t(weights)));
}

#elif defined(__aarch64__)

constexpr int PLANES = 1, QUAD_ROWS = 4;
INLINE Ints plane_of(Ints quads, int) { return quads; }
INLINE Ints add_quad_products(Ints sums, const Ints (&inputs)[PLANES], Ints weights) {
  const int8x16_t a = int8x16_t(inputs[0]), b = int8x16_t(weights);
  const int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
  return Ints(vpadalq_s16(int32x4_t(sums), pairs));
}

#else

// The even and the odd bytes, each widened to 16 bits.
constexpr int PLANES = 2, QUAD_ROWS = 4;
INLINE Ints plane_of(Ints quads, int plane) { return Ints(Shorts(plane == 0 ? Ints(Bits(quads) << 8) : quads) >> 8); }

INLINE Ints pair_products(Ints a, Ints b) {
#if defined(__wasm_simd128__)
  return __builtin_wasm_dot_s_i32x4_i16x8(Shorts(a), Shorts(b));
#elif defined(__SSE2__)
  return __builtin_ia32_pmaddwd128(Shorts(a), Shorts(b));
#else
  const Shorts x = Shorts(a) * Shorts(b);
  return Ints{x[0] + x[1], x[2] + x[3], x[4] + x[5], x[6] + x[7]};
#endif
}

INLINE Ints add_quad_products(Ints sums, const Ints (&inputs)[PLANES], Ints weights) {
  return sums + pair_products(inputs[0], plane_of(weights, 0)) + pair_products(inputs[1], plane_of(weights, 1));
}

#endif
