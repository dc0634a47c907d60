// Kernels over the flat buffer of all parameters.
#pragma once

inline void sum_of_squares(Team* team, Arguments in) {
  const Matrix out = in.matrix(), x = in.matrix();
  constexpr int RUN = 4096;  // float32 sums stay accurate over this many terms
  double sums[MOST_TASKS] = {};
  for_each_stretch(team, x.columns, [&](int index, Range range) {
    double sum = 0;
    for (int first = range.begin; first < range.end; first += RUN) {
      Floats squares{};
      across(lesser(RUN, range.end - first), [&](auto at) {
        const Floats value = at.load(x.data + first);
        squares = multiply_add(value, value, squares);
      });
      sum += sum_of_lanes(squares);
    }
    sums[index] = sum;
  });
  double total = 0;
  for (const double sum : sums) total += sum;
  *out.data = float(total);
}

inline void adam(Team* team, Arguments in) {
  const Matrix weights = in.matrix(), gradients = in.matrix(), mean = in.matrix(), variance = in.matrix();
  const float norm = __builtin_sqrtf(*in.matrix().data), clip_norm = in.real();
  const float mean_rate = in.real(), variance_rate = in.real();  // 1 - beta
  const float step_size = in.real(), epsilon = in.real();        // with the bias corrections folded in
  const float clipping = norm > clip_norm ? clip_norm / norm : 1;
  const bool finite = norm < INFINITE;
  for_each_stretch(team, weights.columns, [=](int, Range range) {
    float *const w = weights.data + range.begin, *const g = gradients.data + range.begin;
    float *const m = mean.data + range.begin, *const v = variance.data + range.begin;
    across(range.size(), [=](auto at) {
      if (finite) {
        const Floats gradient = clipping * at.load(g);
        const Floats new_m = (1 - mean_rate) * at.load(m) + mean_rate * gradient;
        const Floats new_v = (1 - variance_rate) * at.load(v) + variance_rate * gradient * gradient;
        at.store(m, new_m);
        at.store(v, new_v);
        at.store(w, at.load(w) - step_size * new_m / (square_root(new_v) + epsilon));
      }
      at.store(g, Floats{});
    });
  });
}
