// Softmax along a row, and the loss that applies it to the vocabulary.
#pragma once

INLINE float largest_of(const float* x, int width) {
  Floats largest = splat(-INFINITE);
  across(width, [&](auto at) { largest = larger(at.padded(at.load(x), -INFINITE), largest); });
  return largest_lane(largest);
}

// Replaces x by e^(x - largest), and returns the sum of those. That is slow enough to hide the fetching of a row.
INLINE float exponentiate(float* x, int width, float largest, const float* upcoming = nullptr) {
  Floats total{};
  across(width, [&](auto at) {
    if (upcoming) fetch(upcoming + at.first);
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
    // Two sums take turns, since each addition would wait for the last.
    Floats highest = splat(-INFINITE), sum{}, other_sum{};
    across(vocabulary, [&](auto at) {
      highest = larger(at.padded(at.load(x), -INFINITE), highest);
      const Floats added = other_sum + at.load(x);
      other_sum = sum, sum = added;
    });
    sum += other_sum;
    const float largest = largest_lane(highest);
    const float target_gap = largest - x[target], average_gap = largest - sum_of_lanes(sum) / vocabulary;
    const float total = with_gradient ? exponentiate(x, vocabulary, largest, logits[row + 1])
                                      : sum_of_lanes(exponentials_of(x, vocabulary, largest));
    losses[row][0] = logarithm(total) + (1 - smoothing) * target_gap + smoothing * average_gap;
    losses[row][1] = logarithm(total) + target_gap;
    if (!with_gradient) return;
    const Floats share = splat(gradient_scale / total), floor = splat(-gradient_scale * smoothing / vocabulary);
    across(vocabulary, [&](auto at) { at.store(x, multiply_add(at.load(x), share, floor)); });
    x[target] -= gradient_scale * (1 - smoothing);
  });
}
