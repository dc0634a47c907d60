// Which instruction sets this processor runs. This code is built for the oldest processor, so it is safe to ask.
#pragma once

#include "team.h"

EXPORT bool dragoman_portable_runs() { return true; }

#ifdef __x86_64__
#include <cpuid.h>

namespace {

// All zeros for a leaf that the processor does not have.
struct Leaf {
  unsigned a = 0, b = 0, c = 0, d = 0;
  explicit Leaf(unsigned leaf, unsigned part = 0) { __get_cpuid_count(leaf, part, &a, &b, &c, &d); }
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// Registers are of use only if the system saves them when it switches threads.
bool system_saves(unsigned registers) {
  if (!has_all(Leaf(1).c, bit_OSXSAVE)) return false;
  unsigned low, high;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return has_all(low, registers);
}

constexpr unsigned AVX_REGISTERS = 0x06;
#ifdef __APPLE__
constexpr unsigned AVX512_REGISTERS = AVX_REGISTERS;  // macOS saves the rest from a thread's first use of them
#else
constexpr unsigned AVX512_REGISTERS = 0xe6;
#endif

}  // namespace

EXPORT bool dragoman_avx2_runs() {
  return system_saves(AVX_REGISTERS) && has_all(Leaf(1).c, bit_AVX | bit_FMA) && has_all(Leaf(7).b, bit_AVX2);
}

EXPORT bool dragoman_avx512_runs() {
  const Leaf features(7);
  return dragoman_avx2_runs() && system_saves(AVX512_REGISTERS) &&
         has_all(features.b, bit_AVX512F | bit_AVX512DQ | bit_AVX512VL | bit_AVX512BW) &&
         has_all(features.c, bit_AVX512VNNI);
}

EXPORT bool dragoman_bfloat16_runs() { return dragoman_avx512_runs() && has_all(Leaf(7, 1).a, 1 << 5); }
#else
EXPORT bool dragoman_bfloat16_runs() { return false; }
#endif

#ifdef __aarch64__
#if defined(__linux__)
#include <sys/auxv.h>
EXPORT bool dragoman_neondot_runs() { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
#elif defined(_WIN32)
#include "win32.h"
EXPORT bool dragoman_neondot_runs() { return IsProcessorFeaturePresent(PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE); }
#elif defined(__APPLE__)
EXPORT bool dragoman_neondot_runs() { return true; }
#else
EXPORT bool dragoman_neondot_runs() { return false; }
#endif
#endif
