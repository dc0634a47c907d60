// What the two forms of attention share. A warp has one head of one tile: 16 queries of a span, or 16 of its keys.
#pragma once

#include "dropout.cuh"
#include "reduce.cuh"

constexpr int TILE = 16, WARPS = 4;

struct Attention {
  Matrix queries, keys, values, out;
  Floats log_sum_exp;
  Matrix out_gradient, query_gradient, key_gradient, value_gradient;  // absent going forward
  const int* tiles;  // for each, made by the host: its span's four numbers, and its first position in the span
  Varying<int> tile_count;
  int heads, causal;
  float scale;  // 1 / sqrt(d_k)
  Dropout dropout;
};

struct Task {
  int first_query, query_count, first_key, key_count, position, head;

  // A span's query i sees this many of its keys.
  DEVICE int keys_seen(const Attention& a, int i) const { return a.causal ? lesser(i + 1, key_count) : key_count; }
  DEVICE unsigned seed_of(const Attention& a, int i) const {
    return a.dropout.seed_of(unsigned(first_query + i) * a.heads + head);
  }
  DEVICE float& log_sum_exp(const Attention& a, int i) const { return a.log_sum_exp[first_query + i][head]; }
};

// False for the warps past the last task. Neighbouring warps have neighbouring heads, and so read whole rows.
DEVICE bool find_task(const Attention& a, Task& task) {
  const int number = block_number() * WARPS + warp_number();
  if (number / a.heads >= a.tile_count.get()) return false;
  const int* const tile = a.tiles + 5 * (number / a.heads);
  task = {tile[0], tile[1], tile[2], tile[3], tile[4], number % a.heads};
  return true;
}
