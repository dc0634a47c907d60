// Attention without tensor cores, a row at a time: for float32, for heads of any width, and for the decoder's cache,
// where no two queries share their keys.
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
