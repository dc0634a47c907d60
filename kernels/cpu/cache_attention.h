// Self-attention for one new token a row, over the rows of a cache that its history lists.
#pragma once

inline void attend_cache(Team* team, Arguments in) {
  const int heads = in.integer();
  const Matrix queries = in.matrix(), keys = in.matrix(), values = in.matrix();
  const Indices history = in.indices();
  const Matrix out = in.matrix();
  const int length = history.columns, d_k = queries.columns / heads, d_v = values.columns / heads;
  const float scale = 1 / __builtin_sqrtf(d_k);
  in_parallel(team, queries.rows, [&](int row, Scratch& scratch) {
    float* const weights = scratch.work;
    const int* const past = history[row];
    for (int head = 0; head < heads; head++) {
      const float* const query = queries[row] + head * d_k;
      for (int t = 0; t < length; t++) {
        const float* const key = keys[past[t]] + head * d_k;
        Floats products{};
        across(d_k, [&](auto at) { products = multiply_add(at.load(query), at.load(key), products); });
        weights[t] = scale * sum_of_lanes(products);
      }
      const float share = 1 / exponentiate(weights, length, largest_of(weights, length));
      across(d_v, [&](auto at) {
        Floats mixed{};
        for (int t = 0; t < length; t++)
          mixed = multiply_add(splat(weights[t]), at.load(values[past[t]] + head * d_v), mixed);
        at.store(out[row] + head * d_v, mixed * share);
      });
    }
  });
}
