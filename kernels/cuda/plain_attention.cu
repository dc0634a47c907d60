// Attention without tensor cores: for float32, and for heads of any width.
#include "row_attention.cuh"

KERNEL(attend, WARPS * WARP, Attention, a) {
  Task t;
  if (!find_task(a, t)) return;
  const Head queries(a.queries, t.first_query, t.head, a.heads), out(a.out, t.first_query, t.head, a.heads);
  const Head keys(a.keys, t.first_key, t.head, a.heads), values(a.values, t.first_key, t.head, a.heads);
  for (int i = t.position; i < lesser(t.query_count, t.position + TILE); i++) {
    const auto score_of = [&](int j) { return t.score(a, dot(queries[i], keys[j], keys.width), i, j); };
    const Denominator softmax = denominator_of(t.keys_seen(a, i), score_of);
    const auto weight_of = [&](int j) {
      return exponential(score_of(j) - softmax.largest) / softmax.total * a.dropout.factor(t.seed_of(a, i), j);
    };
    weighted_sum(0, t.keys_seen(a, i), weight_of, [&](int j) { return values[j]; }, out.width, out[i]);
    if (lane_number() == 0) t.log_sum_exp(a, i) = softmax.largest + logf(softmax.total);
  }
}

// Sums query i's gradients of its scores by bucket. Each lane works out one in 32, and owns one bucket in 32.
template <class GradientOf>
DEVICE void share_among_buckets(const Attention& a, const Task& t, int i, GradientOf gradient_of) {
  for (int bucket = lane_number(); bucket < a.scoring.bias_table.rows; bucket += WARP) t.bias_share(a, i, bucket) = 0;
  for (int j = 0, seen = t.keys_seen(a, i); j < seen; j += WARP) {
    const float mine = j + lane_number() < seen ? gradient_of(j + lane_number()) : 0;
    for (int lane = 0; lane < lesser(WARP, seen - j); lane++) {
      const float gradient = from_lane(mine, lane);
      const int bucket = a.scoring.bucket_of(j + lane - i);
      if (bucket % WARP == lane_number()) t.bias_share(a, i, bucket) += gradient;
    }
  }
}

KERNEL(attend_backward, WARPS * WARP, Attention, a) {
  Task t;
  if (!find_task(a, t)) return;
  const auto at_queries = [&](const Matrix& m) { return Head(m, t.first_query, t.head, a.heads); };
  const auto at_keys = [&](const Matrix& m) { return Head(m, t.first_key, t.head, a.heads); };
  const Head queries = at_queries(a.queries), out = at_queries(a.out), d_out = at_queries(a.out_gradient);
  const Head keys = at_keys(a.keys), values = at_keys(a.values);

  const auto p = [&](int i, int j) {
    return exponential(t.score(a, dot(queries[i], keys[j], keys.width), i, j) - t.log_sum_exp(a, i));
  };
  const auto factor = [&](int i, int j) { return a.dropout.factor(t.seed_of(a, i), j); };
  // ds = p * (dp - sum(p * dp)), and that sum is out . d_out.
  const auto d_score = [&](int i, int j) {
    const float dp = factor(i, j) * dot(d_out[i], values[j], out.width);
    return a.scoring.scale * p(i, j) * (dp - dot(d_out[i], out[i], out.width));
  };

  for (int i = t.position; i < lesser(t.query_count, t.position + TILE); i++) {
    weighted_sum(0, t.keys_seen(a, i), [&](int j) { return d_score(i, j); }, [&](int j) { return keys[j]; },
                 keys.width, at_queries(a.query_gradient)[i]);
    if (DISTANCE_BIAS) share_among_buckets(a, t, i, [&](int j) { return d_score(i, j) / a.scoring.scale; });
  }
  for (int j = t.position; j < lesser(t.key_count, t.position + TILE); j++) {
    const int first = a.causal ? j : 0;
    weighted_sum(first, t.query_count, [&](int i) { return d_score(i, j); }, [&](int i) { return queries[i]; },
                 keys.width, at_keys(a.key_gradient)[j]);
    weighted_sum(first, t.query_count, [&](int i) { return p(i, j) * factor(i, j); }, [&](int i) { return d_out[i]; },
                 out.width, at_keys(a.value_gradient)[j]);
  }
}
