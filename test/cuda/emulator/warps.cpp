// The instructions in which a warp's lanes exchange numbers. Which lane holds what is NVIDIA's to say, so this follows
// their description of mma.m16n8k16 (MMA_Traits in CUTLASS), and not the comments in kernels/cuda.
#include "emulator.h"

namespace emulator {
namespace {

// The 16-bit numbers of a list of registers, low half first.
unsigned half_word(const unsigned* registers, int i) { return registers[i / 2] >> (i % 2 * 16) & 0xffff; }

void shuffle_lanes(Request* const lanes[]) {
  for (int lane = 0; lane < WARP; lane++) lanes[lane]->result = lanes[lanes[lane]->operands[1] % WARP]->operands[0];
}

// Four lanes in a row hold one row of the matrix, so the warp's 64 numbers are in row-major order.
void move_matrix(Request* const lanes[]) {
  const auto element = [&](int row, int column) {
    return half_word(lanes[4 * row + column / 2]->operands, column % 2);
  };
  for (int lane = 0; lane < WARP; lane++) {
    const int row = lane / 4, column = lane % 4 * 2;
    lanes[lane]->result = element(column, row) | element(column + 1, row) << 16;
  }
}

// A lane's number i is at an offset that is linear in lane % 4, lane / 4 and the bits of i.
int offset_of(int lane, int i, int per_lane, int bit_0, int bit_1, int bit_2 = 0) {
  return lane % 4 * per_lane + lane / 4 + (i & 1) * bit_0 + (i >> 1 & 1) * bit_1 + (i >> 2) * bit_2;
}

void multiply_matrices(Request* const lanes[]) {
  constexpr int M = 16, N = 8, K = 16;
  float a[M * K], b[N * K], product[M * N] = {};  // column-major [M, K], [N, K] and [M, N]
  for (int lane = 0; lane < WARP; lane++) {
    const unsigned* const operands = lanes[lane]->operands;
    for (int i = 0; i < 8; i++) a[offset_of(lane, i, 32, 16, 8, 128)] = from_bfloat16(half_word(operands, i));
    for (int i = 0; i < 4; i++) b[offset_of(lane, i, 16, 8, 64)] = from_bfloat16(half_word(operands + 4, i));
  }
  for (int n = 0; n < N; n++)
    for (int k = 0; k < K; k++)
      for (int m = 0; m < M; m++) product[m + M * n] += a[m + M * k] * b[n + N * k];
  for (int lane = 0; lane < WARP; lane++)
    for (int i = 0; i < 4; i++) lanes[lane]->sums[i] += product[offset_of(lane, i, 32, 16, 8)];
}

}  // namespace

void execute_in_warp(Request* const lanes[WARP]) {
  switch (lanes[0]->instruction) {
    case Instruction::from_lane: return shuffle_lanes(lanes);
    case Instruction::transposed: return move_matrix(lanes);
    case Instruction::multiply_add: return multiply_matrices(lanes);
    default: abort();
  }
}

}  // namespace emulator
