// All kernels for one instruction set, which the build names in INSTRUCTION_SET. src/backends/kernels.ts and
// packed.ts say what each one computes.
#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "team.h"

// Private symbols, or the linker could give the portable kernels a function that was compiled for AVX2.
namespace {

// Each header builds on those above it.
#include "vector.h"
#include "functions.h"
#include "arguments.h"
#include "parallel.h"

#include "tile.h"
#include "packing.h"
#include "product.h"
#ifdef __AVX2__
#include "pairs.h"
#include "int16.h"
#endif
#ifdef __AVX512F__
#include "bfloat16.h"
#endif

#include "elementwise.h"
#include "activation.h"
#include "embedding.h"
#include "norm.h"
#include "softmax.h"
#include "ranking.h"
#include "heads.h"
#include "cache_attention.h"
#include "attention.h"
#include "ssru.h"
#include "optimizer.h"

#include "quads.h"
#include "int8.h"
#ifdef SUMS_IN_RUNS
#include "runs.h"
#elif defined(__wasm__)
#include "plane_tile.h"
#else
#include "quad_tile.h"
#endif
#include "packed.h"
#include "listed.h"
#include "narrow_attention.h"

}  // namespace

#define KERNEL_OF(set, name) \
  EXPORT void dragoman_##set##_##name(Team* team, const double* arguments) { name(team, Arguments{arguments}); }
#define EXPANDED_KERNEL_OF(set, name) KERNEL_OF(set, name)
#define KERNEL(name) EXPANDED_KERNEL_OF(INSTRUCTION_SET, name)

KERNEL(fill)
KERNEL(blend)
KERNEL(scatter_rows)
KERNEL(add_column_sums)
KERNEL(sum_of_squares)
KERNEL(multiply)
#ifdef __AVX2__
KERNEL(multiply_int16)
#endif
#ifdef __AVX512F__
KERNEL(multiply_bfloat16)
#endif
KERNEL(relu_backward)
KERNEL(activate)
KERNEL(activate_backward)
KERNEL(embed)
KERNEL(embed_backward)
KERNEL(add_norm)
KERNEL(add_norm_backward)
KERNEL(attend)
KERNEL(attend_backward)
KERNEL(attend_cache)
KERNEL(ssru_scan)
KERNEL(ssru_backward)
KERNEL(ssru_step)
KERNEL(cross_entropy)
KERNEL(top_tokens)
KERNEL(adam)
KERNEL(pack_weights)
KERNEL(multiply_packed)
KERNEL(embed_packed)
KERNEL(top_tokens_packed)
KERNEL(pick_outputs)
KERNEL(unpack_rows)
KERNEL(top_listed)
KERNEL(scatter_narrow)
KERNEL(attend_narrow)
