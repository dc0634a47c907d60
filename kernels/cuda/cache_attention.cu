// Attention over the decoder's cache, where no two queries share their keys.
#include "row_attention.cuh"

struct CacheAttention {
  Matrix queries, keys, values, out;
  Indices history;
  int heads;
  Scoring scoring;
};

// A warp has one head of one query.
KERNEL(attend_cache, WARPS * WARP, CacheAttention, a) {
  const int number = block_number() * WARPS + warp_number(), row = number / a.heads, head = number % a.heads;
  if (row >= a.queries.rows) return;
  const Head queries(a.queries, 0, head, a.heads), keys(a.keys, 0, head, a.heads);
  const Head values(a.values, 0, head, a.heads), out(a.out, 0, head, a.heads);
  const int* const past = a.history[row];
  const auto score_of = [&](int j) {
    return a.scoring.score(dot(queries[row], keys[past[j]], keys.width), j + 1 - a.history.columns, head);
  };
  const Denominator softmax = denominator_of(a.history.columns, score_of);
  const auto weight_of = [&](int j) { return exponential(score_of(j) - softmax.largest) / softmax.total; };
  weighted_sum(0, a.history.columns, weight_of, [&](int j) { return values[past[j]]; }, out.width, out[row]);
}
