// Attention for one query at a time, as in decoding. The keys and values come from memory, so each row of them is read
// whole, for all heads, and fetched ahead.
#pragma once

struct RowAttention : Heads {
  Matrix out;

  // Query `row` sees the keys key_row(0) to key_row(length - 1). Only the first of several queries need fetch them.
  template <class KeyRow>
  INLINE void attend(int row, int position, int length, KeyRow key_row, bool fetches, float* log_sum_exp,
                     Scratch& scratch) const {
    const int stride = round_up(length, LANES), group = lesser(heads, WORK_FLOATS / stride);
    for (int first = 0; first < heads; first += group) {
      const Matrix weights{scratch.work, lesser(group, heads - first), length, stride};
      score(row, position, first, weights, key_row, fetches);
      for (int i = 0; i < weights.rows; i++) {
        const float largest = largest_of(weights[i], length), total = exponentiate(weights[i], length, largest);
        if (log_sum_exp) log_sum_exp[first + i] = largest + logarithm(total);
        mix(row, first + i, weights[i], 1 / total, length, key_row);
      }
    }
  }

  // weights[i][t] = scale * query . key t + bias, for head first + i.
  template <class KeyRow>
  INLINE void score(int row, int position, int first, Matrix weights, KeyRow key_row, bool fetches) const {
    constexpr int KEYS_AHEAD = 2;
    const int d_k = queries.columns / heads, d_v = values.columns / heads, length = weights.columns;
    for (int t = 0; t < length; t++) {
      const float *const key = keys[key_row(t)], *const value = values[key_row(t)];
      const float* const later_key = keys[key_row(lesser(t + KEYS_AHEAD, length - 1))];
      const float* const biases = bias ? bias.table[bias.bucket(t - position)] : nullptr;
      for (int head = first; head < first + weights.rows; head++) {
        if (fetches) {
          for (int i = 0; i < d_k; i += 16) __builtin_prefetch(later_key + head * d_k + i);
          for (int i = 0; i < d_v; i += 16) __builtin_prefetch(value + head * d_v + i, 0, 2);
        }
        const float *const q = queries[row] + head * d_k, *const k = key + head * d_k;
        Floats products{};
        across(d_k, [&](auto at) { products = multiply_add(at.load(q), at.load(k), products); });
        weights[head - first][t] = scale * sum_of_lanes(products) + (biases ? biases[head] : 0);
      }
    }
  }

  template <class KeyRow>
  INLINE void mix(int row, int head, const float* weights, float share, int length, KeyRow key_row) const {
    constexpr int CHAINS = 4;  // sums that do not wait for one another
    const int d_v = values.columns / heads;
    int column = head * d_v;
    for (; column + CHAINS * LANES <= (head + 1) * d_v; column += CHAINS * LANES) {
      Floats mixed[CHAINS] = {};
      for (int t = 0; t < length; t++) {
        const float* const value = values[key_row(t)] + column;
#pragma GCC unroll 4
        for (int i = 0; i < CHAINS; i++) mixed[i] = multiply_add(splat(weights[t]), load(value + i * LANES), mixed[i]);
      }
#pragma GCC unroll 4
      for (int i = 0; i < CHAINS; i++) store(out[row] + column + i * LANES, mixed[i] * share);
    }
    across((head + 1) * d_v - column, [&](auto at) {
      Floats mixed{};
      for (int t = 0; t < length; t++) mixed = multiply_add(splat(weights[t]), at.load(values[key_row(t)] + column), mixed);
      at.store(out[row] + column, mixed * share);
    });
  }
};

inline void attend_cache(Team* team, Arguments in) {
  const RowAttention attention{Heads::read(in), in.matrix()};
  const Indices history = in.indices();
  in_parallel(team, history.rows, [=](int row, Scratch& scratch) {
    const auto key_row = [past = history[row]](int t) { return past[t]; };
    attention.attend(row, history.columns - 1, history.columns, key_row, true, nullptr, scratch);
  });
}
