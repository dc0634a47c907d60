// Attention over the decoder's cache, where each query lists its keys.
#include "row_attention.cuh"

struct CacheAttention {
  Matrix queries, keys, values, out;
  Indices key_rows, lists;
  int heads;
  Scoring scoring;
};

// A warp has one head of one query.
KERNEL(attend_cache, WARPS * WARP, CacheAttention, a) {
  const int number = block_number() * WARPS + warp_number(), row = number / a.heads, head = number % a.heads;
  if (row >= a.queries.rows) return;
  const Head queries(a.queries, 0, head, a.heads), keys(a.keys, 0, head, a.heads);
  const Head values(a.values, 0, head, a.heads), out(a.out, 0, head, a.heads);
  const int first = a.lists[row][0], length = a.lists[row][1];
  const auto key_row = [&](int j) { return *a.key_rows[first + j]; };
  const auto score_of = [&](int j) {
    return a.scoring.score(dot(queries[row], keys[key_row(j)], keys.width), j + 1 - length, head);
  };
  const Denominator softmax = denominator_of(length, score_of);
  const auto weight_of = [&](int j) { return exponential(score_of(j) - softmax.largest) / softmax.total; };
  weighted_sum(0, length, weight_of, [&](int j) { return values[key_row(j)]; }, out.width, out[row]);
}
