// Copies of the product's factors in the order in which tiles read them.
#pragma once

// B is [depth, columns]. It becomes panels of [depth, TILE_COLUMNS], with zeros up to a whole vector.
inline void pack_panels(Matrix b, float* panels) {
  constexpr int ROWS_AHEAD = 4;  // the hardware does not foresee the jump to the next row
  for (int k = 0; k < b.rows; k++) {
    across(b.columns, [&](auto at) {
      const int panel = at.first / TILE_COLUMNS, column = at.first % TILE_COLUMNS;
      __builtin_prefetch(b[k + ROWS_AHEAD] + at.first);
      store(panels + (panel * b.rows + k) * TILE_COLUMNS + column, at.load(b[k]));
    });
  }
}

// The same, from B stored as [columns, depth], of which read(column, at) gives a vector.
template <class Read>
INLINE void pack_transposed_panels(int columns, int depth, float* panels, const Read& read) {
  for (int first = 0; first < columns; first += LANES) {
    float* const to = panels + first / TILE_COLUMNS * depth * TILE_COLUMNS + first % TILE_COLUMNS;
    const int count = columns - first;
    across(depth, [&](auto at) {
      Floats square[LANES];
#pragma GCC unroll 16
      for (int i = 0; i < LANES; i++) square[i] = i < count ? read(first + i, at) : Floats{};
      transpose(square);
#pragma GCC unroll 16
      for (int i = 0; i < LANES; i++)
        if (i < at.count) store(to + (at.first + i) * TILE_COLUMNS, square[i]);
    });
  }
}

// A is stored as [depth, rows]. It becomes slivers of [depth, TILE_ROWS].
inline void pack_slivers(Matrix stored, float* slivers) {
  constexpr int ROWS_AHEAD = 16;
  const int depth = stored.rows, whole = stored.columns / TILE_ROWS * TILE_ROWS;
  for (int k = 0; k < depth; k++) {
    const float* const from = stored[k];
    float* const to = slivers + k * TILE_ROWS;
    for (int i = 0; i < STRIP_ROWS; i += 16) __builtin_prefetch(stored[k + ROWS_AHEAD] + i);
    for (int i = 0; i < whole; i += TILE_ROWS) __builtin_memcpy(to + i * depth, from + i, TILE_ROWS * sizeof(float));
    for (int i = whole; i < stored.columns; i++) to[whole * depth + i - whole] = from[i];
  }
}
