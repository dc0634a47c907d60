// The product with its factors rounded to bfloat16 as they are packed, for AVX-512's instructions on pairs of them.
// A float-sized word holds the numbers of k and k + 1, so a tile runs as in float32 over half the depth.
//
// The two instructions are written as assembly, which needs no flag: the rest of this build must run without them.
#pragma once

struct Pairs {
  static INLINE Floats multiply_add(Floats a, Floats b, Floats sums) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
  }

  // The numbers of `first` and then those of `second`.
  static INLINE Floats joined(Floats first, Floats second) {
    Floats words;
    asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(words) : "v"(first), "v"(second));
    return words;
  }

  // Word i holds first[i] and second[i].
  static INLINE Floats zipped(Floats first, Floats second) {
    const Ints order = lane_numbers() * 0x10001 + (LANES << 16);
    return Floats(_mm512_permutexvar_epi16(__m512i(order), __m512i(joined(first, second))));
  }

  // Words `word` to `word + LANES` of a row of `depth` numbers, with zeros past its end.
  static INLINE Floats along(const float* row, int word, int depth) {
    const float* const from = row + 2 * word;
    const int left = depth - 2 * word;
    if (left >= 2 * LANES) return joined(load(from), load(from + LANES));
    return joined(load_first(from, lesser(left, LANES)), left > LANES ? load_first(from + LANES, left - LANES) : Floats{});
  }

  // The words of rows 2 * word and 2 * word + 1.
  template <class At>
  static INLINE Floats down(Matrix m, int word, At at) {
    return zipped(at.load(m[2 * word]), 2 * word + 1 < m.rows ? at.load(m[2 * word + 1]) : Floats{});
  }
};

// As pack_panels.
inline void pack_pair_panels(Matrix b, int words, float* panels) {
  for (int word = 0; word < words; word++) {
    across(b.columns, [&](auto at) {
      __builtin_prefetch(b[2 * word + 4] + at.first);
      __builtin_prefetch(b[2 * word + 5] + at.first);
      const int panel = at.first / TILE_COLUMNS, column = at.first % TILE_COLUMNS;
      store(panels + (panel * words + word) * TILE_COLUMNS + column, Pairs::down(b, word, at));
    });
  }
}

// A is stored as [depth, rows], with at most STRIP_ROWS of them. It becomes [words, STRIP_ROWS].
inline void pack_pair_strip(Matrix stored, int words, float* strip) {
  for (int word = 0; word < words; word++) {
    across(stored.columns, [&](auto at) {
      __builtin_prefetch(stored[2 * word + 16] + at.first);
      __builtin_prefetch(stored[2 * word + 17] + at.first);
      store(strip + word * STRIP_ROWS + at.first, Pairs::down(stored, word, at));
    });
  }
}

// Rows a cache line more than a power of two apart do not compete for places in the cache.
constexpr int PAIR_ROW_STRIDE = BLOCK_DEPTH / 2 + LANES;

inline void pack_pair_rows(Matrix a, int words, float* strip) {
  for (int row = 0; row < a.rows; row++) {
    for (int word = 0; word < words; word += LANES) {
      __builtin_prefetch(a[row + TILE_ROWS] + 2 * word, 0, 2);
      __builtin_prefetch(a[row + TILE_ROWS] + 2 * word + LANES, 0, 2);
      store(strip + row * PAIR_ROW_STRIDE + word, Pairs::along(a[row], word, a.columns));
    }
  }
}

inline void multiply_pair_block(const Product& p, Scratch& scratch) {
  const int rows = p.out.rows, columns = p.out.columns, depth = p.depth(), words = divide_up(depth, 2);
  const auto words_of_column = [&](int column, auto at) { return Pairs::along(p.b[column], at.first, depth); };
  if (p.transpose_b) pack_transposed_panels(columns, words, scratch.block, words_of_column);
  else pack_pair_panels(p.b, words, scratch.block);

  Tile tile = p.tile(words);
  tile.a_row = p.transpose_a ? 1 : PAIR_ROW_STRIDE;
  tile.a_step = p.transpose_a ? STRIP_ROWS : 1;
  for (int row = 0, ahead = 0; row < rows; row += TILE_ROWS) {
    const int in_strip = p.transpose_a ? row % STRIP_ROWS : 0, height = lesser(TILE_ROWS, rows - row);
    if (!p.transpose_a) pack_pair_rows(p.a.part(row, height, 0, depth), words, scratch.strip);
    else if (in_strip == 0) pack_pair_strip(p.a.part(0, depth, row, lesser(STRIP_ROWS, rows - row)), words, scratch.strip);
    if (in_strip == 0) ahead = 0;
    tile.a = scratch.strip + in_strip;
    for (int column = 0; column < columns; column += TILE_COLUMNS, ahead++) {
      p.aim(tile, row, column);
      tile.b = scratch.block + column * words;
      // A strip's first tiles each fetch one cache line from every other row of the next strip.
      const bool fetches = p.transpose_a && ahead / 2 * 16 <= STRIP_ROWS;
      tile.upcoming = fetches ? p.a[ahead % 2] + (row - in_strip + STRIP_ROWS) + ahead / 2 * 16 : tile.b;
      tile.upcoming_step = fetches ? 2 * p.a.stride : 0;
      multiply_tile<Pairs>(tile, height);
    }
  }
}

inline void multiply_bfloat16(Team* team, Arguments in) { multiply_with<multiply_pair_block>(team, in); }
