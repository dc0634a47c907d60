// Dropout, the residual sum and LayerNorm or RMS norm, while the row is in the level-1 cache.
#pragma once

inline void add_norm(Team* team, Arguments in) {
  const Matrix residual = in.matrix(), branch = in.matrix(), sum = in.matrix(), normed = in.matrix();
  const Matrix statistics = in.matrix();
  const float *const gain = in.matrix().data, *const bias = in.matrix().data;
  const Dropout shared_dropout = in.dropout();
  const float epsilon = in.real();
  const bool rms = in.flag();
  for_each_row(team, sum.rows, sum.columns, [=](int row) {
    const int width = sum.columns;
    const Dropout dropout = shared_dropout;  // a local copy, which no store can be thought to change
    const unsigned seed = dropout.seed_of(unsigned(row));
    const float *const skip = residual[row], *const added = branch ? branch[row] : nullptr;
    float *const x = sum[row], *const y = normed[row];

    Floats total{};
    across(width, [&](auto at) {
      fetch(x + NUMBERS_AHEAD + at.first);
      Floats value = at.load(skip);
      if (added) value += at.load(added) * dropout.factors(seed, at.first);
      at.store(x, value);
      total += value;
    });
    const float mean = rms ? 0 : sum_of_lanes(total) / width;

    Floats squares{};
    across(width, [&](auto at) {
      fetch(skip + NUMBERS_AHEAD + at.first), fetch(y + NUMBERS_AHEAD + at.first);
      const Floats centred = at.padded(at.load(x) - mean, 0);
      squares = multiply_add(centred, centred, squares);
    });
    const float scale = 1 / __builtin_sqrtf(sum_of_lanes(squares) / width + epsilon);

    across(width, [&](auto at) {
      at.store(y, multiply_add((at.load(x) - mean) * scale, at.load(gain), bias ? at.load(bias) : Floats{}));
    });
    statistics[row][0] = mean;
    statistics[row][1] = scale;
  });
}

// With z = (x - mean) * scale and g = gain * dy: dx = scale * (g - average(g) - z * average(g z)).
inline void add_norm_backward(Team* team, Arguments in) {
  const Matrix sum = in.matrix(), statistics = in.matrix(), normed_gradient = in.matrix(), sum_gradient = in.matrix();
  const Matrix residual_gradient = in.matrix(), branch_gradient = in.matrix();
  const float* const gain = in.matrix().data;
  float *const gain_gradient = in.matrix().data, *const bias_gradient = in.matrix().data;
  const Dropout shared_dropout = in.dropout();
  const bool rms = in.flag();

  const float* totals = sum_over_rows(team, sum.rows, 2 * sum.columns, [=](int row, float* sums) {
    const int width = sum.columns;
    const Dropout dropout = shared_dropout;
    const unsigned seed = dropout.seed_of(unsigned(row));
    const float mean = statistics[row][0], scale = statistics[row][1];
    const float *const x = sum[row], *const dy = normed_gradient[row];
    const float* const bypass = sum_gradient ? sum_gradient[row] : nullptr;
    float *const d_residual = residual_gradient[row], *const d_branch = branch_gradient ? branch_gradient[row] : nullptr;

    Floats g_total{}, gz_total{};
    across(width, [&](auto at) {
      fetch(x + NUMBERS_AHEAD + at.first), fetch(dy + NUMBERS_AHEAD + at.first);
      const Floats z = (at.load(x) - mean) * scale, gradient = at.load(dy), g = gradient * at.load(gain);
      g_total += g;
      gz_total = multiply_add(g, z, gz_total);
      at.add_to(sums, gradient * z);
      at.add_to(sums + width, gradient);
    });
    const float g_average = rms ? 0 : sum_of_lanes(g_total) / width, gz_average = sum_of_lanes(gz_total) / width;

    across(width, [&](auto at) {
      const Floats z = (at.load(x) - mean) * scale, g = at.load(dy) * at.load(gain);
      Floats dx = scale * (g - g_average - z * gz_average);
      if (d_branch) fetch(d_branch + NUMBERS_AHEAD + at.first);
      if (bypass) fetch(bypass + NUMBERS_AHEAD + at.first), dx += at.load(bypass);
      at.store(d_residual, dx);
      if (d_branch) at.store(d_branch, dx * dropout.factors(seed, at.first));
    });
  });
  across(sum.columns, [&](auto at) {
    at.add_to(gain_gradient, at.load(totals));
    if (bias_gradient) at.add_to(bias_gradient, at.load(totals + sum.columns));
  });
}
