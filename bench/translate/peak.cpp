// The int8 products that one core can make when nothing is loaded or stored.
#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "../../kernels/cpu/vector.h"
#include "../../kernels/cpu/quads.h"

#if defined(__aarch64__)
#define IN_REGISTER "+w"
#else
#define IN_REGISTER "+v"
#endif

// Returns the number of multiply-adds.
extern "C" double multiply_in_registers(int rounds) {
  constexpr int CHAINS = 12;
  Ints sums[CHAINS] = {}, inputs[PLANES] = {}, weights = lane_numbers();
  for (int round = 0; round < rounds; round++) {
#pragma GCC unroll 12
    for (int i = 0; i < CHAINS; i++) {
      asm volatile("" : IN_REGISTER(weights), IN_REGISTER(inputs[0]));
#ifdef SUMS_IN_RUNS
      sums[i] = Ints(Shorts(sums[i]) + Shorts(_mm256_maddubs_epi16(__m256i(weights), __m256i(inputs[0]))));
#else
      sums[i] = add_quad_products(sums[i], inputs, weights);
#endif
      asm volatile("" : IN_REGISTER(sums[i]));
    }
  }
  return 4.0 * LANES * CHAINS * rounds;
}
