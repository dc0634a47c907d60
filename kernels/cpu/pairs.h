// The product with its factors rounded to 16 bits as they are packed. A float-sized word holds the numbers of k and
// k + 1, so a tile runs as in float32 over half the depth.
//
// A `Format` makes words of two vectors: `joined` has the numbers of the first and then those of the second, and word i
// of `zipped` has number i of each.
#pragma once

// Where a format holds whole numbers, each row of A and column of B is first scaled to this length, within one block.
// Then every number fits 16 bits, and by Cauchy and Schwarz every sum fits 32, with no look at the largest of either.
constexpr float SCALED_LENGTH = 32700;

// Of up to COUNT rows of A or columns of B.
template <class Format, int COUNT>
struct Scales {
  float factors[round_up(COUNT, LANES)], units[round_up(COUNT, LANES)];  // each is the inverse of the other

  // An infinity or a NaN among the numbers leaves a unit that makes NaN of every sum.
  INLINE void set(int first, Floats squares) {
    const Floats lengths = square_root(squares + 1e-34f);
    store(factors + first, SCALED_LENGTH / lengths);
    store(units + first, lengths * (1 / SCALED_LENGTH));
  }

  INLINE void measure_rows(Matrix m) {
    if constexpr (!Format::SCALED) return;
    constexpr int AT_ONCE = lesser(LANES, COUNT);
    for (int first = 0; first < m.rows; first += LANES) {
      Floats squares[LANES] = {};
      across(m.columns, [&](auto at) {
#pragma GCC unroll 16
        for (int i = 0; i < AT_ONCE; i++) {
          const Floats x = at.load(m[lesser(first + i, m.rows - 1)]);
          squares[i] = multiply_add(x, x, squares[i]);
        }
      });
      set(first, sums_of_each(squares));
    }
  }

  // Four rows at a time, since the sums are in memory.
  INLINE void measure_columns(Matrix m) {
    if constexpr (!Format::SCALED) return;
    constexpr int ROWS_AHEAD = 8;
    across(m.columns, [&](auto at) { store(units + at.first, Floats{}); });
    for (int row = 0; row < m.rows; row += 4) {
      across(m.columns, [&](auto at) {
        Floats squares = load(units + at.first);
#pragma GCC unroll 4
        for (int i = row; i < row + 4; i++) {
          __builtin_prefetch(m[i + ROWS_AHEAD] + at.first);
          if (i < m.rows) squares = multiply_add(at.load(m[i]), at.load(m[i]), squares);
        }
        store(units + at.first, squares);
      });
    }
    across(m.columns, [&](auto at) { set(at.first, load(units + at.first)); });
  }

  // Words `word` to `word + LANES` of a row, with zeros past its end.
  INLINE Floats along(Matrix m, int row, int word) const {
    const float* const from = m[row] + 2 * word;
    const int left = m.columns - 2 * word;
    const float factor = Format::SCALED ? factors[row] : 1;
    if (left >= 2 * LANES) return Format::joined(factor * load(from), factor * load(from + LANES));
    const Floats second = left > LANES ? load_first(from + LANES, left - LANES) : Floats{};
    return Format::joined(factor * load_first(from, lesser(left, LANES)), factor * second);
  }

  // The words of rows 2 * word and 2 * word + 1.
  template <class At>
  INLINE Floats down(Matrix m, int word, At at) const {
    const Floats factor = Format::SCALED ? load(factors + at.first) : splat(1);
    const Floats second = 2 * word + 1 < m.rows ? at.load(m[2 * word + 1]) : Floats{};
    return Format::zipped(factor * at.load(m[2 * word]), factor * second);
  }
};

// A factor that is stored as [depth, columns] becomes panels of [words, WIDTH]. A strip of a transposed A is one panel.
template <int WIDTH, int ROWS_AHEAD, class Scales>
void pack_pair_panels(Matrix stored, int words, float* panels, Scales& scales) {
  scales.measure_columns(stored);
  for (int word = 0; word < words; word++) {
    across(stored.columns, [&](auto at) {
      __builtin_prefetch(stored[2 * word + ROWS_AHEAD] + at.first);
      __builtin_prefetch(stored[2 * word + ROWS_AHEAD + 1] + at.first);
      const int panel = at.first / WIDTH, column = at.first % WIDTH;
      store(panels + (panel * words + word) * WIDTH + column, scales.down(stored, word, at));
    });
  }
}

// The same, from B stored as [columns, depth]. A panel is packed while measuring has left it in the cache.
template <class Format>
void pack_transposed_pair_panels(Matrix stored, int words, float* panels, float* units) {
  for (int first = 0; first < stored.rows; first += TILE_COLUMNS) {
    const Matrix panel = stored.part(first, lesser(TILE_COLUMNS, stored.rows - first), 0, stored.columns);
    Scales<Format, TILE_COLUMNS> scales;
    scales.measure_rows(panel);
    pack_transposed_panels(panel.rows, words, panels + first * words, [&](int column, auto at) {
      fetch(panel[column + TILE_COLUMNS] + 2 * at.first);
      return scales.along(panel, column, at.first);
    });
    if (Format::SCALED) __builtin_memcpy(units + first, scales.units, sizeof scales.units);
  }
}

// Rows a cache line more than a power of two apart do not compete for places in the cache.
constexpr int PAIR_ROW_STRIDE = BLOCK_DEPTH / 2 + LANES;

template <class Scales>
void pack_pair_rows(Matrix a, int words, float* strip, Scales& scales) {
  scales.measure_rows(a);
  for (int row = 0; row < a.rows; row++) {
    for (int word = 0; word < words; word += LANES) {
      // With wide tiles, there are too few across a block to fetch a row each.
      if constexpr (TILE_ROWS * TILE_COLUMNS > BLOCK_COLUMNS)
        fetch(a[row + TILE_ROWS] + 2 * word), fetch(a[row + TILE_ROWS] + 2 * word + LANES);
      store(strip + row * PAIR_ROW_STRIDE + word, scales.along(a, row, word));
    }
  }
}

template <class Format>
void multiply_pair_block(const Product& p, Scratch& scratch) {
  const int rows = p.out.rows, columns = p.out.columns, depth = p.depth(), words = divide_up(depth, 2);
  Scales<Format, BLOCK_COLUMNS> of_columns;
  Scales<Format, STRIP_ROWS> of_strip;
  Scales<Format, TILE_ROWS> of_rows;
  if (p.transpose_b) pack_transposed_pair_panels<Format>(p.b, words, scratch.block, of_columns.units);
  else pack_pair_panels<TILE_COLUMNS, 4>(p.b, words, scratch.block, of_columns);

  Tile tile = p.tile(words);
  tile.a_row = p.transpose_a ? 1 : PAIR_ROW_STRIDE;
  tile.a_step = p.transpose_a ? STRIP_ROWS : 1;
  for (int row = 0, ahead = 0; row < rows; row += TILE_ROWS) {
    const int in_strip = p.transpose_a ? row % STRIP_ROWS : 0, height = lesser(TILE_ROWS, rows - row);
    if (!p.transpose_a) pack_pair_rows(p.a.part(row, height, 0, depth), words, scratch.strip, of_rows);
    else if (in_strip == 0)
      pack_pair_panels<STRIP_ROWS, 16>(p.a.part(0, depth, row, lesser(STRIP_ROWS, rows - row)), words, scratch.strip, of_strip);
    if (in_strip == 0) ahead = 0;
    tile.a = scratch.strip + in_strip;
    tile.row_units = p.transpose_a ? of_strip.units + in_strip : of_rows.units;
    for (int column = 0; column < columns; column += TILE_COLUMNS, ahead++) {
      p.aim(tile, row, column);
      tile.b = scratch.block + column * words;
      tile.column_units = of_columns.units + column;
      // The first tiles fetch what is packed next: each a row of A, or a cache line from every other row of a strip.
      tile.upcoming = tile.b, tile.upcoming_step = 0;
      if (!p.transpose_a && ahead < TILE_ROWS) tile.upcoming = p.a[row + TILE_ROWS + ahead], tile.upcoming_step = 2;
      if (p.transpose_a && ahead / 2 * 16 <= STRIP_ROWS) {
        tile.upcoming = p.a[ahead % 2] + (row - in_strip + STRIP_ROWS) + ahead / 2 * 16;
        tile.upcoming_step = 2 * p.a.stride;
      }
      multiply_tile<Format>(tile, height);
    }
  }
}
