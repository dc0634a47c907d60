// The flat interface. Every kernel is `void (Team*, const double*)`: the host writes the arguments as doubles, in
// the order in which the kernel reads them. src/backends/cpu/bindings.ts is the other side.
#pragma once

using Offset = __PTRDIFF_TYPE__;
using Address = __UINTPTR_TYPE__;

template <class Element>
struct MatrixOf {
  Element* data;  // null when an optional argument is absent
  int rows, columns;
  Offset stride;

  Element* operator[](int row) const { return data + row * stride; }
  explicit operator bool() const { return data != nullptr; }
  MatrixOf part(int row, int row_count, int column, int column_count) const {
    return {(*this)[row] + column, row_count, column_count, stride};
  }
};

using Matrix = MatrixOf<float>;
using Indices = MatrixOf<int>;

struct Arguments {
  const double* next;

  float real() { return float(*next++); }
  int integer() { return int(*next++); }
  bool flag() { return *next++ != 0; }
  float* address() { return reinterpret_cast<float*>(Address(*next++)); }
  Dropout dropout() { return {real(), unsigned(*next++)}; }
  template <class Element = float>
  MatrixOf<Element> matrix() {
    return {reinterpret_cast<Element*>(Address(*next++)), integer(), integer(), integer()};
  }
  Indices indices() { return matrix<int>(); }
};
