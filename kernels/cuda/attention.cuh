// What the two forms of attention share. A warp has one head of one tile: 16 queries of a span, or 16 of its keys.
#pragma once

#include "dropout.cuh"
#include "reduce.cuh"

constexpr int TILE = 16, WARPS = 4;

// A bias by distance is compiled apart, so that the paper's attention pays nothing for it.
#ifndef DISTANCE_BIAS
#define DISTANCE_BIAS 0
#endif

// How the dot product of a query and a key becomes a score. A distance is the key's position less the query's.
struct Scoring {
  Floats bias_table;  // [buckets, heads]
  Indices buckets;    // [1, 2 * reach + 1]
  float scale;

  DEVICE int bucket_of(int distance) const {
    const int reach = buckets.columns / 2;
    return buckets.data[unsigned(reach + greater(-reach, lesser(distance, reach)))];
  }
  DEVICE float score(float product, int distance, int head) const {
    if (!DISTANCE_BIAS) return scale * product;
    return scale * product + bias_table.data[bucket_of(distance) * bias_table.stride + head];  // 32 bits save registers
  }
};

struct Attention {
  Matrix queries, keys, values, out;
  Floats log_sum_exp;
  Matrix out_gradient, query_gradient, key_gradient, value_gradient;  // absent going forward
  Floats bias_shares;                                                 // [query rows, buckets * heads]
  const int* tiles;  // for each, made by the host: its span's four numbers, and its first position in the span
  Varying<int> tile_count;
  int heads, causal;
  Dropout dropout;
  Scoring scoring;
};

struct Task {
  int first_query, query_count, first_key, key_count, position, head;

  // A span's query i sees this many of its keys.
  DEVICE int keys_seen(const Attention& a, int i) const { return a.causal ? lesser(i + 1, key_count) : key_count; }
  DEVICE unsigned seed_of(const Attention& a, int i) const {
    return a.dropout.seed_of(unsigned(first_query + i) * a.heads + head);
  }
  DEVICE float& log_sum_exp(const Attention& a, int i) const { return a.log_sum_exp[first_query + i][head]; }
  DEVICE float score(const Attention& a, float product, int i, int j) const {
    return a.scoring.score(product, j - i, head);
  }
  // One lane alone touches each of these, so they need no atomic addition.
  DEVICE float& bias_share(const Attention& a, int i, int bucket) const {
    return a.bias_shares[first_query + i][bucket * a.heads + head];
  }
};

// False for the warps past the last task. Neighbouring warps have neighbouring heads, and so read whole rows.
DEVICE bool find_task(const Attention& a, Task& task) {
  const int number = block_number() * WARPS + warp_number();
  if (number / a.heads >= a.tile_count.get()) return false;
  const int* const tile = a.tiles + 5 * (number / a.heads);
  task = {tile[0], tile[1], tile[2], tile[3], tile[4], number % a.heads};
  return true;
}
