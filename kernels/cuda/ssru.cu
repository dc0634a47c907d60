// The SSRU: c = f * c + (1 - f) * x, along sentences or for one decoding step.
#include "matrix.cuh"

struct Ssru {
  Matrix x, forget;
  Floats bias, cells;

  DEVICE Pack gate(int row, int column) const {
    const Pack shift = bias.data ? load(bias.data + column) : Pack{};
    Pack f = load(forget[row] + column);
    EACH(i) f.at[i] = 1 / (1 + exponential(-f.at[i] - shift.at[i]));
    return f;
  }

  // Returns the row's cells.
  DEVICE Pack advance(int row, int column, Pack cell, Real* out) const {
    const Pack f = gate(row, column), fresh = load(x[row] + column);
    Pack y;
    EACH(i) {
      cell.at[i] = f.at[i] * cell.at[i] + (1 - f.at[i]) * fresh.at[i];
      y.at[i] = cell.at[i] < 0 ? 0 : cell.at[i];
    }
    store(cells[row] + column, cell);
    store(out + column, y);
    return cell;
  }
};

// Calls visit(first, end, column) for each sentence's packs of columns. The threads of its first row take it, so that
// a launch depends on the number of rows alone, and one graph serves however many sentences they hold.
template <class Visit>
DEVICE void for_each_sentence(const Indices& positions, int columns, Visit visit) {
  for_each_pack(positions.rows, columns, [&](int first, int column) {
    if (*positions[first] != 0) return;
    int end = first + 1;
    while (end < positions.rows && *positions[end] != 0) end++;
    visit(first, end, column);
  });
}

struct SsruScan {
  Ssru unit;
  Matrix out;
  Indices positions;
};

KERNEL(ssru_scan, 256, SsruScan, a) {
  for_each_sentence(a.positions, a.out.columns, [&](int first, int end, int column) {
    Pack cell{};
    for (int row = first; row < end; row++) cell = a.unit.advance(row, column, cell, a.out[row]);
  });
}

struct SsruStep {
  Ssru unit;
  Matrix out;
  Floats before;
  Indices parents;
};

KERNEL(ssru_step, 256, SsruStep, a) {
  for_each_pack(a.out.rows, a.out.columns, [&](int row, int column) {
    const int parent = *a.parents[row];
    a.unit.advance(row, column, parent < 0 ? Pack{} : load(a.before[parent] + column), a.out[row]);
  });
}

struct SsruBackward {
  Ssru unit;
  Matrix out_gradient, x_gradient, forget_gradient;
  Indices positions;
};

KERNEL(ssru_backward, 256, SsruBackward, a) {
  for_each_sentence(a.positions, a.x_gradient.columns, [&](int first, int end, int column) {
    Pack carried{}, cell = load(a.unit.cells[end - 1] + column);
    for (int row = end - 1; row >= first; row--) {
      const Pack f = a.unit.gate(row, column), x = load(a.unit.x[row] + column), dy = load(a.out_gradient[row] + column);
      const Pack earlier = row > first ? load(a.unit.cells[row - 1] + column) : Pack{};
      Pack dx, d_forget;
      EACH(i) {
        const float d_cell = carried.at[i] + (cell.at[i] > 0 ? dy.at[i] : 0);
        dx.at[i] = d_cell * (1 - f.at[i]);
        d_forget.at[i] = d_cell * (earlier.at[i] - x.at[i]) * (f.at[i] * (1 - f.at[i]));
        carried.at[i] = d_cell * f.at[i];
      }
      store(a.x_gradient[row] + column, dx);
      store(a.forget_gradient[row] + column, d_forget);
      cell = earlier;
    }
  });
}
