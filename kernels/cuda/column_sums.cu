// Sums down columns. A block has 8 packs of columns and a share of the rows, and the last block of those columns to
// finish adds up the shares.
#include "reduce.cuh"

constexpr int THREADS = 256, PACKS = 8, TILE = PACKS * PACK, ROWS_AT_ONCE = THREADS / PACKS;

// Thread i, below TILE, gets the sum of column first + i over the rows begin..end.
template <class Element>
DEVICE float sum_down(const MatrixOf<Element> x, int first, int begin, int end) {
  SHARED float of_warps[THREADS / WARP][TILE];
  const int offset = thread_number() % PACKS * PACK;
  Pack sums{};
  if (first + offset < x.columns) {
    UNROLL_BY_4 for (int row = begin + thread_number() / PACKS; row < end; row += ROWS_AT_ONCE) {
      const Pack values = load(x[row] + first + offset);
      EACH(i) sums.at[i] += values.at[i];
    }
  }
  EACH(i) sums.at[i] = over_lanes<PACKS>(sums.at[i], Sum{});
  sync_block();
  if (lane_number() < PACKS) {
    EACH(i) of_warps[warp_number()][offset + i] = sums.at[i];
  }
  sync_block();
  float total = 0;
  if (thread_number() < TILE)
    for (int warp = 0; warp < THREADS / WARP; warp++) total += of_warps[warp][thread_number()];
  return total;
}

struct ColumnSums {
  Matrix x;
  Floats out, rest;  // the sums that `out` has no room for go on in `rest`
  Floats shares;     // [blocks for each tile of columns, x.columns]
  unsigned* counters;
};

KERNEL(add_column_sums, THREADS, ColumnSums, a) {
  const int tiles = block_count() / a.shares.rows, tile = block_number() % tiles, share = block_number() / tiles;
  const int column = tile * TILE + thread_number(), rows_each = (a.x.rows - 1) / a.shares.rows + 1;
  const bool writes = thread_number() < TILE && column < a.x.columns;
  const float part = sum_down(a.x, tile * TILE, share * rows_each, lesser(a.x.rows, (share + 1) * rows_each));
  if (writes) a.shares[share][column] = part;
  if (!is_last_to_finish(a.counters + tile, a.shares.rows)) return;
  const float total = sum_down(a.shares, tile * TILE, 0, a.shares.rows);
  if (writes) (column < a.out.columns ? a.out.data[column] : a.rest.data[column - a.out.columns]) += total;
}
