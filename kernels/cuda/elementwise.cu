// Kernels that treat every element alike. OUT is the type that `blend` writes.
#include "matrix.cuh"

struct Fill {
  Matrix out;
  float value;
};

KERNEL(fill, 256, Fill, a) {
  Pack values;
  EACH(i) values.at[i] = a.value;
  for_each_pack(a.out.rows, a.out.columns, [&](int row, int column) { store(a.out[row] + column, values); });
}

struct Blend {
  MatrixOf<OUT> out;
  Matrix x;
  float keep, weight;
};

KERNEL(blend, 256, Blend, a) {
  for_each_pack(a.out.rows, a.out.columns, [&](int row, int column) {
    Pack mixed = load(a.x[row] + column);
    const Pack old = a.keep == 0 ? Pack{} : load(a.out[row] + column);
    EACH(i) mixed.at[i] = a.keep * old.at[i] + a.weight * mixed.at[i];
    store(a.out[row] + column, mixed);
  });
}

struct ScatterRows {
  Matrix out, x;
  Indices rows;
};

KERNEL(scatter_rows, 256, ScatterRows, a) {
  for_each_pack(a.x.rows, a.x.columns, [&](int row, int column) {
    store(a.out[*a.rows[row]] + column, load(a.x[row] + column));
  });
}

struct ReluBackward {
  Matrix gradient, output;
};

KERNEL(relu_backward, 256, ReluBackward, a) {
  for_each_pack(a.output.rows, a.output.columns, [&](int row, int column) {
    Pack gradient = load(a.gradient[row] + column);
    const Pack output = load(a.output[row] + column);
    EACH(i) gradient.at[i] = output.at[i] > 0 ? gradient.at[i] : 0;
    store(a.gradient[row] + column, gradient);
  });
}
