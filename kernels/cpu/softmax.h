// Softmax along a row, and the losses that apply it to the vocabulary.
#pragma once

INLINE float largest_of(const float* x, int width) {
  Floats largest = splat(-INFINITE);
  across(width, [&](auto at) { largest = larger(at.padded(at.load(x), -INFINITE), largest); });
  return largest_lane(largest);
}

// Replaces x by e^(x - largest), and returns the sum of those.
INLINE float exponentiate(float* x, int width, float largest) {
  Floats total{};
  across(width, [&](auto at) {
    const Floats weight = at.padded(exponential(at.load(x) - largest), 0);
    at.store(x, weight);
    total += weight;
  });
  return sum_of_lanes(total);
}

// The sums of e^(x - largest), lane by lane.
INLINE Floats exponentials_of(const float* x, int width, float largest) {
  Floats total{};
  across(width, [&](auto at) { total += at.padded(exponential(at.load(x) - largest), 0); });
  return total;
}

inline void cross_entropy(Team* team, Arguments in) {
  const Matrix logits = in.matrix();
  const Indices targets = in.indices();
  const Matrix losses = in.matrix();
  const float smoothing = in.real();
  const bool with_gradient = in.flag();
  const float gradient_scale = in.real();
  for_each_row(team, logits.rows, logits.columns, [=](int row) {
    const int vocabulary = logits.columns, target = *targets[row];
    float* const x = logits[row];
    if (target < 0) {
      losses[row][0] = losses[row][1] = 0;
      if (with_gradient) across(vocabulary, [&](auto at) { at.store(x, Floats{}); });
      return;
    }
    Floats highest = splat(-INFINITE), sum{};
    across(vocabulary, [&](auto at) {
      highest = larger(at.padded(at.load(x), -INFINITE), highest);
      sum += at.load(x);
    });
    const float largest = largest_lane(highest);
    const float target_gap = largest - x[target], average_gap = largest - sum_of_lanes(sum) / vocabulary;
    const float total =
        with_gradient ? exponentiate(x, vocabulary, largest) : sum_of_lanes(exponentials_of(x, vocabulary, largest));
    losses[row][0] = logarithm(total) + (1 - smoothing) * target_gap + smoothing * average_gap;
    losses[row][1] = logarithm(total) + target_gap;
    if (!with_gradient) return;
    const Floats share = splat(gradient_scale / total), floor = splat(-gradient_scale * smoothing / vocabulary);
    across(vocabulary, [&](auto at) { at.store(x, multiply_add(at.load(x), share, floor)); });
    x[target] -= gradient_scale * (1 - smoothing);
  });
}

// With p = softmax(x), r = softmax(y) and d = x - y, KL(p || r) + KL(r || p) is the sum of (p - r) d.
// Its gradient by x is p (d - the sum of p d) + p - r, and likewise by y.
inline void twin_cross_entropy(Team* team, Arguments in) {
  const Matrix logits = in.matrix(), twin_logits = in.matrix();
  const Indices targets = in.indices();
  const Matrix losses = in.matrix();
  const float smoothing = in.real(), cost = in.real(), gradient_scale = in.real();
  for_each_row(team, logits.rows, logits.columns, [=](int row) {
    const int vocabulary = logits.columns, target = *targets[row];
    float *const x = logits[row], *const y = twin_logits[row];
    if (target < 0) {
      losses[row][0] = losses[row][1] = 0;
      across(vocabulary, [&](auto at) { at.store(x, Floats{}), at.store(y, Floats{}); });
      return;
    }
    const float top_x = largest_of(x, vocabulary), top_y = largest_of(y, vocabulary);
    Floats totals_x{}, totals_y{}, gaps_x{}, gaps_y{}, sums{};
    across(vocabulary, [&](auto at) {
      const Floats a = at.padded(at.load(x) - top_x, 0), b = at.padded(at.load(y) - top_y, 0);
      const Floats p = at.padded(exponential(a), 0), r = at.padded(exponential(b), 0);
      totals_x += p, totals_y += r, sums += a + b;
      gaps_x += p * (a - b), gaps_y += r * (a - b);
    });
    const float total_x = sum_of_lanes(totals_x), total_y = sum_of_lanes(totals_y);
    const float gap_x = sum_of_lanes(gaps_x) / total_x, gap_y = sum_of_lanes(gaps_y) / total_y;
    const float log_totals = logarithm(total_x * total_y), target_sum = (x[target] - top_x) + (y[target] - top_y);
    const float wanted_sum = (1 - smoothing) * target_sum + smoothing * sum_of_lanes(sums) / vocabulary;
    losses[row][0] = (log_totals - wanted_sum) / 2 + cost * (gap_x - gap_y);
    losses[row][1] = (log_totals - target_sum) / 2;

    const float half = gradient_scale / 2, pull = gradient_scale * cost, spread = smoothing / vocabulary;
    across(vocabulary, [&](auto at) {
      const Floats a = at.padded(at.load(x) - top_x, 0), b = at.padded(at.load(y) - top_y, 0);
      const Floats p = exponential(a) * (1 / total_x), r = exponential(b) * (1 / total_y);
      at.store(x, half * (p - spread) + pull * (p * (a - b - gap_x) + p - r));
      at.store(y, half * (r - spread) + pull * (r * (b - a + gap_y) + r - p));
    });
    x[target] -= half * (1 - smoothing);
    y[target] -= half * (1 - smoothing);
  });
}
