// The SSRU: c = f * c + (1 - f) * x, along sentences or for one decoding step.
#pragma once

struct Ssru {
  Matrix x, forget, bias, cells;

  static Ssru read(Arguments& in) { return {in.matrix(), in.matrix(), in.matrix(), in.matrix()}; }

  template <class At>
  INLINE Floats gate(int row, At at) const {
    return logistic(bias ? at.load(forget[row]) + at.load(bias[0]) : at.load(forget[row])).value;
  }

  // Without an `earlier` row of cells, it starts from zero.
  INLINE void advance(int row, const float* earlier, float* out) const {
    across(x.columns, [&](auto at) {
      const Floats f = gate(row, at), cell = f * (earlier ? at.load(earlier) : Floats{}) + (1.f - f) * at.load(x[row]);
      at.store(cells[row], cell);
      at.store(out, larger(Floats{}, cell));
    });
  }
};

// Calls body(rows) for each sentence. It goes whole to the thread that has its first row.
template <class Body>
void for_each_sentence(Team* team, Indices positions, int width, const Body& body) {
  for_each_row(team, positions.rows, width, [&](int first) {
    if (*positions[first] != 0) return;
    int end = first + 1;
    while (end < positions.rows && *positions[end] != 0) end++;
    body(Range{first, end});
  });
}

inline void ssru_scan(Team* team, Arguments in) {
  const Ssru unit = Ssru::read(in);
  const Matrix out = in.matrix();
  for_each_sentence(team, in.indices(), out.columns, [&](Range rows) {
    for (int row = rows.begin; row < rows.end; row++)
      unit.advance(row, row > rows.begin ? unit.cells[row - 1] : nullptr, out[row]);
  });
}

inline void ssru_step(Team* team, Arguments in) {
  const Ssru unit = Ssru::read(in);
  const Matrix out = in.matrix(), before = in.matrix();
  const Indices parents = in.indices();
  for_each_row(team, out.rows, out.columns, [&](int row) {
    const int parent = *parents[row];
    unit.advance(row, parent < 0 ? nullptr : before[parent], out[row]);
  });
}

inline void ssru_backward(Team* team, Arguments in) {
  const Ssru unit = Ssru::read(in);
  const Matrix d_out = in.matrix(), d_x = in.matrix(), d_forget = in.matrix();
  for_each_sentence(team, in.indices(), d_out.columns, [&](Range rows) {
    across(d_out.columns, [&](auto at) {
      Floats carried{};
      for (int row = rows.end - 1; row >= rows.begin; row--) {
        const Floats f = unit.gate(row, at), earlier = row > rows.begin ? at.load(unit.cells[row - 1]) : Floats{};
        const Floats d_cell = carried + (at.load(unit.cells[row]) > 0.f ? at.load(d_out[row]) : Floats{});
        at.store(d_x[row], d_cell * (1.f - f));
        at.store(d_forget[row], d_cell * (earlier - at.load(unit.x[row])) * (f * (1.f - f)));
        carried = d_cell * f;
      }
    });
  });
}
