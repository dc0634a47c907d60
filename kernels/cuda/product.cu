// The matrix product, plainly, for shapes and alignments that cuBLASLt has no algorithm for. OUT is the result's type.
#include "matrix.cuh"

struct Product {
  Matrix a, b;
  MatrixOf<OUT> bias, out;
  int transpose_a, transpose_b, accumulate, relu;
};

KERNEL(multiply, 256, Product, p) {
  static_assert(PACK == 1, "a thread has one element of the result");
  const int depth = p.transpose_a ? p.a.rows : p.a.columns;
  for_each_pack(p.out.rows, p.out.columns, [&](int i, int j) {
    float sum = 0;
    for (int k = 0; k < depth; k++)
      sum += widened(p.transpose_a ? p.a[k][i] : p.a[i][k]) * widened(p.transpose_b ? p.b[j][k] : p.b[k][j]);
    if (p.bias.data) sum += widened(p.bias.data[j]);
    if (p.accumulate) sum += widened(p.out[i][j]);
    put(p.out[i] + j, p.relu && sum < 0 ? 0 : sum);
  });
}
