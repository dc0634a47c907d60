// Pairs of bfloat16 numbers, for pairs.h.
//
// The two instructions are written as assembly, which needs no flag: the rest of this build must run without them.
#pragma once

struct Bfloat16s {
  static constexpr bool SCALED = false;

  static INLINE Floats multiply_add(Floats a, Floats b, Floats sums) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
  }

  static INLINE Floats joined(Floats first, Floats second) {
    Floats words;
    asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(words) : "v"(first), "v"(second));
    return words;
  }

  static INLINE Floats zipped(Floats first, Floats second) {
    const Ints order = lane_numbers() * 0x10001 + (LANES << 16);
    return Floats(_mm512_permutexvar_epi16(__m512i(order), __m512i(joined(first, second))));
  }
};

inline void multiply_bfloat16(Team* team, Arguments in) { multiply_with<multiply_pair_block<Bfloat16s>>(team, in); }
