// Takes the place of kernels/cuda/device.cuh when the kernels are built for the host.
#pragma once

#include "runtime.h"

#define DEVICE inline
#define SHARED static  // one block runs at a time
#define UNROLL
#define UNROLL_BY_4

// The linker's bounds of the uninitialised variables, which are the SHARED ones and no others.
extern "C" __attribute__((visibility("hidden"))) char __bss_start[], _end[];

namespace emulator {

__attribute__((section(".data"))) static const Runtime* runtime;

inline unsigned meet(Request request) {
  runtime->meet(request);
  return request.result;
}

inline unsigned bfloat16_bits(float x) {
  const unsigned bits = __builtin_bit_cast(unsigned, x);
  return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

struct SourcePlace {
  const char* file;
  int line;
};

}  // namespace emulator

// -fsanitize=alignment calls this. x86 forgives a misaligned access, and a GPU does not.
extern "C" __attribute__((no_sanitize("alignment"))) void __ubsan_handle_type_mismatch_v1_abort(void* check, void*) {
  const auto* const place = static_cast<const emulator::SourcePlace*>(check);
  emulator::runtime->misaligned(place->file, place->line);
  __builtin_trap();
}

#define KERNEL(name, most_threads, Arguments, arguments)                                      \
  static void body_of_##name(const Arguments&);                                               \
  extern "C" __attribute__((visibility("default"))) constexpr emulator::Kernel kernel_##name{ \
      [](const void* bytes) { body_of_##name(*static_cast<const Arguments*>(bytes)); },       \
      sizeof(Arguments), most_threads, &emulator::runtime, __bss_start, _end};                \
  static void body_of_##name(const Arguments& arguments)

// NVRTC knows these without a header.
extern "C" float expf(float), exp2f(float), logf(float), sqrtf(float), erfcf(float), fabsf(float);
extern "C" float fmaxf(float, float), fminf(float, float), fmaf(float, float, float);

DEVICE int thread_number() { return emulator::runtime->thread; }
DEVICE int thread_count() { return emulator::runtime->threads; }
DEVICE int block_number() { return emulator::runtime->block; }
DEVICE int block_count() { return emulator::runtime->blocks; }

DEVICE void sync_block(int line = __builtin_LINE()) { emulator::meet({emulator::Instruction::sync_block, line}); }
DEVICE void fence() { asm volatile("" ::: "memory"); }
DEVICE unsigned count_up(unsigned* counter, unsigned last) {
  const unsigned before = *counter;
  *counter = before >= last ? 0 : before + 1;
  return before;
}

DEVICE unsigned bits_of(float x) { return __builtin_bit_cast(unsigned, x); }
DEVICE float float_from(unsigned bits) { return __builtin_bit_cast(float, bits); }
// As on a GPU, the rounding of this product is most of the error.
DEVICE float rough_exp(float x) { return exp2f(x * 1.44269504f); }

DEVICE unsigned bfloat16_pair(float first, float second) {
  return emulator::bfloat16_bits(first) | emulator::bfloat16_bits(second) << 16;
}

DEVICE unsigned from_lane(unsigned value, int lane, int line = __builtin_LINE()) {
  return emulator::meet({emulator::Instruction::from_lane, line, {value, unsigned(lane)}});
}

DEVICE unsigned transposed(unsigned pair, int line = __builtin_LINE()) {
  return emulator::meet({emulator::Instruction::transposed, line, {pair}});
}

DEVICE void multiply_add(float (&c)[4], unsigned a0, unsigned a1, unsigned a2, unsigned a3, unsigned b0, unsigned b1,
                         int line = __builtin_LINE()) {
  emulator::meet({emulator::Instruction::multiply_add, line, {a0, a1, a2, a3, b0, b1}, c});
}
