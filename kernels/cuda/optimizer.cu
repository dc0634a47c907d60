// Kernels over the flat buffer of all parameters.
#include "reduce.cuh"

struct SumOfSquares {
  Floats out, x;
  float* shares;  // one for each block
  unsigned* counter;
};

KERNEL(sum_of_squares, 256, SumOfSquares, a) {
  float sum = 0;
  for_each_pack(1, a.x.columns, [&](int, int column) {
    const Pack values = load(a.x.data + column);
    EACH(i) sum += values.at[i] * values.at[i];
  });
  sum = over_block(sum, Sum{}, 0.f);
  if (thread_number() == 0) a.shares[block_number()] = sum;
  if (!is_last_to_finish(a.counter, block_count())) return;
  float total = 0;
  for (int block = thread_number(); block < block_count(); block += thread_count()) total += a.shares[block];
  total = over_block(total, Sum{}, 0.f);
  if (thread_number() == 0) *a.out.data = total;
}

struct Adam {
  Floats weights, gradients, mean, variance, squared_norm;
  float clip_norm;
  float mean_rate, variance_rate;  // 1 - beta
  float step_size, epsilon;        // with the bias corrections folded in
};

KERNEL(adam, 256, Adam, a) {
  const float norm = sqrtf(*a.squared_norm.data), clipping = norm > a.clip_norm ? a.clip_norm / norm : 1;
  for_each_pack(1, a.weights.columns, [&](int, int at) {
    if (norm < INFINITE) {
      const Pack gradient = load(a.gradients.data + at);
      Pack w = load(a.weights.data + at), m = load(a.mean.data + at), v = load(a.variance.data + at);
      EACH(i) {
        const float g = clipping * gradient.at[i];
        m.at[i] = (1 - a.mean_rate) * m.at[i] + a.mean_rate * g;
        v.at[i] = (1 - a.variance_rate) * v.at[i] + a.variance_rate * g * g;
        w.at[i] -= a.step_size * m.at[i] / (sqrtf(v.at[i]) + a.epsilon);
      }
      store(a.mean.data + at, m);
      store(a.variance.data + at, v);
      store(a.weights.data + at, w);
    }
    store(a.gradients.data + at, Pack{});
  });
}
