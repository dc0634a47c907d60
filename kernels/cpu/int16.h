// Pairs of 16-bit whole numbers, for pairs.h. Their sums are 32-bit whole numbers, in the bits of `Floats`.
#pragma once

struct Int16s {
  static constexpr bool SCALED = true;

#ifdef __AVX512F__
  static INLINE Floats multiply_add(Floats a, Floats b, Floats sums) {
    return Floats(_mm512_dpwssd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
  }

  static INLINE Ints rounded(Floats x) { return Ints(_mm512_cvtps_epi32(x)); }

  static INLINE Floats joined(Floats first, Floats second) {
    const __m512i by_fours = _mm512_packs_epi32(__m512i(rounded(first)), __m512i(rounded(second)));
    return Floats(_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), by_fours));
  }
#else
  // As assembly, since a compiler regroups sums of whole numbers, and then has too few registers for them.
  static INLINE Floats multiply_add(Floats a, Floats b, Floats sums) {
    Floats products;
    asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+x"(sums), "=&x"(products) : "x"(a), "x"(b));
    return sums;
  }

  static INLINE Ints rounded(Floats x) { return Ints(_mm256_cvtps_epi32(x)); }

  static INLINE Floats joined(Floats first, Floats second) {
    const __m256i by_fours = _mm256_packs_epi32(__m256i(rounded(first)), __m256i(rounded(second)));
    return Floats(_mm256_permute4x64_epi64(by_fours, _MM_SHUFFLE(3, 1, 2, 0)));
  }
#endif

  static INLINE Floats zipped(Floats first, Floats second) {
    return Floats((Bits(rounded(first)) & 0xffff) | Bits(rounded(second)) << 16);
  }
};

inline void multiply_int16(Team* team, Arguments in) { multiply_with<multiply_pair_block<Int16s>>(team, in); }
