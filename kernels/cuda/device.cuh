// Every instruction that only a GPU has. The tests build the other files for the host, with a stand-in for this one.
// NVRTC has no headers of its own, and none is needed.
#pragma once

#define DEVICE __device__ __forceinline__
#define SHARED __shared__
#define UNROLL _Pragma("unroll")
#define UNROLL_BY_4 _Pragma("unroll 4")

// A kernel takes one structure, which src/backends/cuda/structure.ts fills field by field.
#define KERNEL(name, most_threads, Arguments, arguments) \
  extern "C" __global__ void __launch_bounds__(most_threads) name(const Arguments arguments)

DEVICE int thread_number() { return threadIdx.x; }
DEVICE int thread_count() { return blockDim.x; }
DEVICE int block_number() { return blockIdx.x; }
DEVICE int block_count() { return gridDim.x; }

DEVICE void sync_block() { __syncthreads(); }
// Orders this thread's reads and writes as the whole device sees them.
DEVICE void fence() { __threadfence(); }
// Adds 1 atomically, going round to 0 after `last`. Returns the value before.
DEVICE unsigned count_up(unsigned* counter, unsigned last) { return atomicInc(counter, last); }

DEVICE unsigned bits_of(float x) { return __float_as_uint(x); }
DEVICE float float_from(unsigned bits) { return __uint_as_float(bits); }
DEVICE float rough_exp(float x) { return __expf(x); }

// Two bfloat16 numbers, rounded to nearest even. The first is in the low half.
DEVICE unsigned bfloat16_pair(float first, float second) {
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}

// All 32 lanes of a warp must call the rest together. Below, a lane is 4 * g + t.

DEVICE unsigned from_lane(unsigned value, int lane) { return __shfl_sync(0xffffffff, value, lane); }

// Transposes an 8 by 8 matrix of 16-bit numbers. A lane holds columns 2t and 2t + 1 of row g, before and after.
DEVICE unsigned transposed(unsigned pair) {
  unsigned result;
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(result) : "r"(pair));
  return result;
}

// C += A B on the tensor cores, for bfloat16 A [16, 16] and B [16, 8], and float32 C. A lane holds:
//   a0: A[g][2t, 2t + 1]   a1: A[g + 8][2t, 2t + 1]   a2 and a3: the same, 8 columns on
//   b0: B[2t, 2t + 1][g]   b1: the same, 8 rows on
//   c[0], c[1]: C[g][2t, 2t + 1]   c[2], c[3]: the same, 8 rows on
DEVICE void multiply_add(float (&c)[4], unsigned a0, unsigned a1, unsigned a2, unsigned a3, unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
}
