// Kernels that treat every element alike.
#pragma once

inline void fill(Team* team, Arguments in) {
  const Matrix out = in.matrix();
  const Floats value = splat(in.real());
  for_each_row(team, out.rows, out.columns, [&](int row) {
    across(out.columns, [&](auto at) { at.store(out[row], value); });
  });
}

inline void blend(Team* team, Arguments in) {
  const Matrix out = in.matrix(), x = in.matrix();
  const float keep = in.real(), weight = in.real();
  for_each_row(team, out.rows, out.columns, [&](int row) {
    across(out.columns, [&](auto at) {
      const Floats share = weight * at.load(x[row]);
      at.store(out[row], keep == 0 ? share : keep * at.load(out[row]) + share);
    });
  });
}

inline void scatter_rows(Team* team, Arguments in) {
  const Matrix out = in.matrix();
  const Indices rows = in.indices();
  const Matrix x = in.matrix();
  for_each_row(team, x.rows, x.columns, [&](int row) {
    const float* const from = x[row];
    float* const to = out[*rows[row]];
    across(x.columns, [&](auto at) { at.store(to, at.load(from)); });
  });
}

inline void add_column_sums(Team* team, Arguments in) {
  const Matrix out = in.matrix(), x = in.matrix();
  const float* totals = sum_over_rows(team, x.rows, x.columns, [x](int row, float* sums) {
    const float* const numbers = x[row];
    across(x.columns, [&](auto at) {
      fetch(numbers + NUMBERS_AHEAD + at.first);
      at.add_to(sums, at.load(numbers));
    });
  });
  across(x.columns, [&](auto at) { at.add_to(out.data, at.load(totals)); });
}

inline void relu_backward(Team* team, Arguments in) {
  const Matrix gradient = in.matrix(), output = in.matrix();
  for_each_row(team, gradient.rows, gradient.columns, [&](int row) {
    float *const dy = gradient[row], *const y = output[row];
    across(gradient.columns, [&](auto at) { at.store(dy, at.load(y) > 0.f ? at.load(dy) : Floats{}); });
  });
}
