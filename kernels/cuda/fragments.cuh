// Small matrices spread over a warp's registers, and their products on the tensor cores. Nothing passes through shared
// memory. A lane is 4 * g + t, as in device.cuh.
#pragma once

#include "reduce.cuh"

// This lane's two rows of a 16-row matrix.
DEVICE int row_of(int half) { return 8 * half + lane_number() / 4; }

// 16 rows of bfloat16. Of every 32 columns of its rows, a lane has columns 8t to 8t + 7, which are one 16-byte load.
// That is not the order in which the tensor cores number them. But a dot product does not mind the order of its terms,
// and a weighted sum of rows comes out in the order in which it went in.
template <int WIDTH>
struct Rows {
  unsigned pairs[2][WIDTH / 8];
};

// The same in float32: sums[w] is where pairs[0][w] and pairs[1][w] are added up.
template <int WIDTH>
struct RowSums {
  float sums[WIDTH / 8][4] = {};
};

// A 16 by 16 matrix of float32. A lane has 4 columns of each of its 2 rows.
struct Square {
  float halves[2][4] = {};  // the left 8 columns and the right 8, each as the tensor cores hold it

  DEVICE float& at(int half, int i) { return halves[i / 2][2 * half + i % 2]; }
  static DEVICE int column_of(int i, int lane = lane_number()) { return i / 2 * 8 + lane % 4 * 2 + i % 2; }
};

#define EACH_HALF(half) UNROLL for (int half = 0; half < 2; half++)
#define EACH_COLUMN(i) UNROLL for (int i = 0; i < 4; i++)

// Rows `first` on of one head. Those from `count` on are zeros, and are not read.
template <int WIDTH>
DEVICE Rows<WIDTH> load_rows(const Matrix& m, int first, int count, int head) {
  Rows<WIDTH> rows;
  EACH_HALF(half) {
    const Words* const from = reinterpret_cast<const Words*>(m[first + row_of(half)] + head * WIDTH) + lane_number() % 4;
    UNROLL for (int group = 0; group < WIDTH / 32; group++) {
      const Words words = row_of(half) < count ? from[4 * group] : Words{};
      UNROLL for (int w = 0; w < 4; w++) rows.pairs[half][4 * group + w] = words.word[w];
    }
  }
  return rows;
}

template <int WIDTH>
DEVICE void store_rows(const Matrix& m, int first, int count, int head, const RowSums<WIDTH>& rows) {
  EACH_HALF(half) {
    Words* const to = reinterpret_cast<Words*>(m[first + row_of(half)] + head * WIDTH) + lane_number() % 4;
    UNROLL for (int group = 0; group < WIDTH / 32; group++) {
      Words words;
      UNROLL for (int w = 0; w < 4; w++)
        words.word[w] = bfloat16_pair(rows.sums[4 * group + w][2 * half], rows.sums[4 * group + w][2 * half + 1]);
      if (row_of(half) < count) to[4 * group] = words;
    }
  }
}

template <int WIDTH>
DEVICE void scale_row(RowSums<WIDTH>& rows, int half, float factor) {
  UNROLL for (int w = 0; w < WIDTH / 8; w++) rows.sums[w][2 * half] *= factor, rows.sums[w][2 * half + 1] *= factor;
}

// A B^T
template <int WIDTH>
DEVICE Square dot_products(const Rows<WIDTH>& a, const Rows<WIDTH>& b) {
  Square products;
  UNROLL for (int w = 0; w < WIDTH / 8; w += 2) {
    EACH_HALF(half)
    multiply_add(products.halves[half], a.pairs[0][w], a.pairs[1][w], a.pairs[0][w + 1], a.pairs[1][w + 1],
                 b.pairs[half][w], b.pairs[half][w + 1]);
  }
  return products;
}

// The dot product of one of this lane's rows of A with the same row of B.
template <int WIDTH>
DEVICE float row_product(const Rows<WIDTH>& a, const Rows<WIDTH>& b, int half) {
  float sum = 0;
  UNROLL for (int w = 0; w < WIDTH / 8; w++) {
    const unsigned x = a.pairs[half][w], y = b.pairs[half][w];
    sum += first_of(x) * first_of(y) + second_of(x) * second_of(y);
  }
  return over_lanes<1, 4>(sum, Sum{});
}

// total += weights * rows
template <int WIDTH>
DEVICE void add_weighted(RowSums<WIDTH>& total, const Square& weights, const Rows<WIDTH>& rows) {
  unsigned a[4];
  UNROLL for (int i = 0; i < 4; i++)
    a[i] = bfloat16_pair(weights.halves[i / 2][i % 2 * 2], weights.halves[i / 2][i % 2 * 2 + 1]);
  UNROLL for (int w = 0; w < WIDTH / 8; w++) {
    const unsigned upper = transposed(rows.pairs[0][w]), lower = transposed(rows.pairs[1][w]);
    multiply_add(total.sums[w], a[0], a[1], a[2], a[3], upper, lower);
  }
}
