// The parts of attention for one query at a time, without tensor cores.
#pragma once

#include "attention.cuh"

// One head's columns of a matrix.
struct Head {
  Matrix matrix;
  int first_row, width, offset;

  DEVICE Head(const Matrix& m, int first, int head, int heads)
      : matrix(m), first_row(first), width(m.columns / heads), offset(head * width) {}
  DEVICE Real* operator[](int row) const { return matrix[first_row + row] + offset; }
};

// By one lane.
DEVICE float dot(const Real* x, const Real* y, int width) {
  float sum = 0;
  for (int column = 0; column < width; column += PACK) {
    const Pack a = load(x + column), b = load(y + column);
    EACH(i) sum += a.at[i] * b.at[i];
  }
  return sum;
}

// out = the sum over j from `begin` to `end` of weight_of(j) * row_of(j). Each lane works out one weight in 32, and
// adds up one column in 32.
template <class WeightOf, class RowOf>
DEVICE void weighted_sum(int begin, int end, WeightOf weight_of, RowOf row_of, int width, Real* out) {
  constexpr int COLUMNS = 4;  // for each lane at a time
  for (int first = lane_number(); first - lane_number() < width; first += COLUMNS * WARP) {
    float sums[COLUMNS] = {};
    for (int j = begin; j < end; j += WARP) {
      const float mine = j + lane_number() < end ? weight_of(j + lane_number()) : 0;
      UNROLL_BY_4 for (int lane = 0; lane < lesser(WARP, end - j); lane++) {
        const float weight = from_lane(mine, lane);
        const Real* const row = row_of(j + lane);
        UNROLL for (int c = 0; c < COLUMNS; c++)
          if (first + c * WARP < width) sums[c] += weight * widened(row[first + c * WARP]);
      }
    }
    UNROLL for (int c = 0; c < COLUMNS; c++)
      if (first + c * WARP < width) put(out + first + c * WARP, sums[c]);
  }
}

template <class ScoreOf>
DEVICE Denominator denominator_of(int count, ScoreOf score_of) {
  Denominator softmax;
  for (int j = lane_number(); j < count; j += WARP) {
    const float score[] = {score_of(j)};
    softmax.add(score);
  }
  softmax.join_lanes();
  return softmax;
}
