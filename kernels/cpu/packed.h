// Weights that are packed once, for translating: panels of [words, TILE_COLUMNS], where a word is one float32 or four
// int8. An int8 matrix then has each output's scale, and each output's sum at zero. src/backends/cpu/packed.ts sets
// the memory aside.
#pragma once

struct Packed {
  float* data;
  int outputs, inputs;
  bool int8;

  static Packed read(Arguments& in) { return {in.address(), in.integer(), in.integer(), in.flag()}; }

  int words() const { return int8 ? divide_up(inputs, 4) : inputs; }
  int padded_outputs() const { return round_up(outputs, TILE_COLUMNS); }
  // Where an output's first word lies. Its later ones are TILE_COLUMNS apart.
  float* start_of(int output) const {
    return data + Offset(output / TILE_COLUMNS * TILE_COLUMNS) * words() + output % TILE_COLUMNS;
  }
  float* scales() const { return start_of(padded_outputs()); }
  float* sums_at_zero() const { return scales() + padded_outputs(); }
};

// Packs some rows of words, from an output that starts a panel.
inline void pack_weights(Team* team, Arguments in) {
  const Packed w = Packed::read(in);
  const int first = in.integer();
  const Matrix rows = in.matrix(), scales = in.matrix();
  in_parallel(team, divide_up(rows.rows, TILE_COLUMNS), [&](int panel, Scratch&) {
    const int row = panel * TILE_COLUMNS, count = lesser(TILE_COLUMNS, rows.rows - row), output = first + row;
    pack_transposed_panels(count, w.words(), w.start_of(output), [&](int i, auto at) {
      return Floats(Ints(at.load(rows[row + i])) ^ (w.int8 ? WEIGHT_FLIP : 0));
    });
    if (!w.int8) return;
    across(count, [&](auto at) {
      at.store(w.scales() + output, at.load(scales.data + row));
      store(w.sums_at_zero() + output + at.first, Floats(sums_at_zero(w.start_of(output + at.first), w.words())));
    });
  });
}

inline void embed_packed(Team* team, Arguments in) {
  const Embedding e = Embedding::read(in);
  const Packed table = Packed::read(in);
  const Matrix position_table = in.matrix(), out = in.matrix();
  for_each_row(team, out.rows, 8 * out.columns, [&](int row) {
    const int token = *e.tokens[row];
    const float* const position = position_table ? position_table[*e.positions[row]] : nullptr;
    const float* const words = table.start_of(token < 0 ? 0 : token);
    const auto number = [&](int k) {
      if (token < 0) return 0.f;
      if (!table.int8) return words[k * TILE_COLUMNS];
      const int quad = *reinterpret_cast<const Word*>(words + k / 4 * TILE_COLUMNS) ^ WEIGHT_FLIP;
      return table.scales()[token] * static_cast<signed char>(quad >> k % 4 * 8);
    };
    for (int k = 0; k < out.columns; k++) out[row][k] = e.scale * number(k) + (position ? position[k] : 0);
  });
}

template <int... I>
INLINE void multiply_quad_tile(const QuadTile& tile, int rows, Sequence<I...>) {
  static constexpr void (*BY_ROWS[])(const QuadTile&) = {multiply_quad_tile<I + 1>...};
  BY_ROWS[rows - 1](tile);
}

// Some rows, ready to meet any of the weights' panels.
struct PackedProduct {
  static constexpr int WORK = WORK_FLOATS / 4 * 3;  // the part of a thread's scratch that it uses

  static constexpr int MOST_ROWS = 1024;

  const Packed& w;
  const Matrix a;
  const QuantizedRows quantized;
  const Ints* plans[divide_up(MOST_ROWS, QUAD_ROWS)];  // by tile; null for one that needs none

  // As many as the scratch holds, in whole tiles.
  static int most_rows(const Packed& w) {
    if (!w.int8) return MOST_ROWS;
    const int each = QUAD_ROWS * QuantizedRows::floats_per_row(w.inputs) + LANES * plan_vectors(round_up(w.words(), LANES));
    return QUAD_ROWS * lesser(MOST_ROWS / QUAD_ROWS, WORK / each);
  }

  PackedProduct(const Packed& w, Matrix a, Scratch& scratch) : w(w), a(a), quantized(scratch.work, w.inputs) {}

  int tile_rows() const { return w.int8 ? QUAD_ROWS : TILE_ROWS; }
  int tiles() const { return divide_up(a.rows, tile_rows()); }
  Range rows_of(Range tiles) const { return {tiles.begin * tile_rows(), lesser(a.rows, tiles.end * tile_rows())}; }

  // Must come before `write`, for every tile. Each range of tiles has its own memory.
  void prepare(Range these) {
    if (!w.int8) return;
    Ints* plan = reinterpret_cast<Ints*>(quantized[a.rows]) + these.begin * plan_vectors(quantized.words);
    for (int tile = these.begin; tile < these.end; tile++) {
      const int first = tile * QUAD_ROWS, count = lesser(QUAD_ROWS, a.rows - first);
      for (int row = first; row < first + count; row++) quantize_row(a[row], a.columns, quantized, row);
      Ints* const end = plan_tile(quantized, first, count, plan);
      plans[tile] = end > plan ? plan : nullptr;
      plan = end;
    }
  }

  // Writes the rows of these tiles, and the outputs from `first` on, which starts a panel.
  void write(Range these, Matrix out, int first, const float* bias, bool relu) const {
    const int height = tile_rows(), words = w.words();
    QuadTile tile{};
    tile.a_row = w.int8 ? quantized.stride() : a.stride;
    tile.a_step = 1;
    tile.b_step = TILE_COLUMNS;
    tile.out_row = out.stride;
    tile.depth = words;
    tile.relu = relu;
    tile.plane_words = quantized.words;
    // The weights come from memory, so while one panel is used, each of its tiles fetches a share of the next.
    tile.upcoming_step = divide_up(TILE_COLUMNS, these.size());
    for (int column = 0; column < out.columns; column += TILE_COLUMNS) {
      const int output = first + column;
      tile.b = w.start_of(output);
      tile.columns = lesser(TILE_COLUMNS, out.columns - column);
      tile.bias = bias ? bias + output : nullptr;
      tile.scales = w.scales() + output;
      tile.sums_at_zero = w.sums_at_zero() + output;
      for (int i = 0; i < these.size(); i++) {
        const int row = (these.begin + i) * height, rows = lesser(height, a.rows - row);
        tile.a = w.int8 ? quantized[row] : a[row];
        tile.plan = w.int8 ? plans[these.begin + i] : nullptr;
        tile.out = out[i * height] + column;
        tile.upcoming = tile.b + Offset(words) * (TILE_COLUMNS + i * tile.upcoming_step);
        if (w.int8) multiply_quad_tile(tile, rows, CountTo<QUAD_ROWS>{});
        else multiply_tile<Singles>(tile, rows);
      }
    }
  }
};

// Calls body(product, first_row, tiles, part, scratch) for each band of rows and each of `parts` parts of the outputs.
// A thread keeps to one band if it can, since reading what another core wrote costs more than reading the weights
// again. The parts let a free core help a slow one. `done(rows)` follows each block of at most `most_rows`.
template <class Body, class Done>
void for_each_band(Team* team, const Packed& w, Matrix a, int most_rows, int parts, const Body& body, const Done& done) {
  constexpr int FEWEST_IN_A_BAND = 24, CACHED_FLOATS = 1 << 16;
  const int threads = team_size(team), blocks = divide_up(a.rows, lesser(most_rows, PackedProduct::most_rows(w)));
  for (int block = 0; block < blocks; block++) {
    const Range rows = share_of(a.rows, 1, blocks, block);
    PackedProduct product(w, a.part(rows.begin, rows.size(), 0, a.columns), team_scratch(team));
    const int tiles = product.tiles(), sharing = lesser(threads, rows.size() / FEWEST_IN_A_BAND);
    // A band stays in the level-2 cache beside a panel.
    const int fitting = divide_up(rows.size() * w.words() * (w.int8 ? PLANES : 1), CACHED_FLOATS);
    const int bands = lesser(tiles, round_up(fitting, sharing > 0 ? sharing : 1)), preparers = lesser(tiles, 4 * threads);
    if (w.int8) in_parallel(team, preparers, [&](int index, Scratch&) { product.prepare(share_of(tiles, 1, preparers, index)); });
    in_parallel(team, bands * parts, [&](int index, Scratch& scratch) {
      body(product, rows.begin, share_of(tiles, 1, bands, index / parts), index % parts, scratch);
    });
    done(rows);
  }
}

inline void multiply_packed(Team* team, Arguments in) {
  constexpr float MULTIPLICATIONS_PER_TASK = 400000;
  const Matrix a = in.matrix();
  const Packed w = Packed::read(in);
  const float* const bias = in.matrix().data;
  const bool relu = in.flag();
  const Matrix out = in.matrix();
  const float worthwhile = 1 + float(a.rows + 16) * w.outputs * w.words() / MULTIPLICATIONS_PER_TASK;
  const int most = lesser(8 * team_size(team), divide_up(w.outputs, TILE_COLUMNS)), parts = worthwhile < most ? int(worthwhile) : most;
  const auto write = [&](const PackedProduct& product, int first_row, Range tiles, int part, Scratch&) {
    const Range rows = product.rows_of(tiles), along = share_of(w.outputs, TILE_COLUMNS, parts, part);
    product.write(tiles, out.part(first_row + rows.begin, rows.size(), along.begin, along.size()), along.begin, bias, relu);
  };
  for_each_band(team, w, a, a.rows, parts, write, [](Range) {});
}

// The output layer, log-softmax and top-k in one: logits exist only a block at a time, in the cache. Each task ranks
// one part of the vocabulary. The parts depend on its size alone, so the result does not depend on the threads.
inline void top_tokens_packed(Team* team, Arguments in) {
  constexpr int LOGIT_COLUMNS = 256, MOST_PARTS = 16, MOST_ROWS = 480;
  static_assert(MOST_ROWS * (LOGIT_COLUMNS + LANES) <= BLOCK_DEPTH * BLOCK_COLUMNS);
  const Matrix x = in.matrix();
  const Packed w = Packed::read(in);
  const float *const bias = in.matrix().data, *const bans = in.matrix().data;
  const Indices tokens = in.indices();
  const Matrix log_probabilities = in.matrix(), log_sums = in.matrix();

  const int parts = lesser(MOST_PARTS, divide_up(w.outputs, 1024)), count = tokens.columns, floats_each = Ranking::floats_for(count);
  const int most_rows = lesser(lesser(MOST_ROWS, x.rows), (WORK_FLOATS - PackedProduct::WORK) / floats_each / parts);
  float* const rankings = team_scratch(team).work + PackedProduct::WORK;
  const auto ranking = [=](int part, int row) { return Ranking{rankings + (part * most_rows + row) * floats_each, count}; };
  // The first part has the common tokens. A part that starts after it has ended need rank only what beats them.
  bool first_has_ended[MOST_ROWS] = {};  // by a band's first row

  const auto rank = [&](const PackedProduct& product, int, Range tiles, int part, Scratch& scratch) {
    const Range rows = product.rows_of(tiles), along = share_of(w.outputs, TILE_COLUMNS, parts, part);
    const bool has_floor = __atomic_load_n(first_has_ended + rows.begin, __ATOMIC_ACQUIRE);
    for (int row = rows.begin; row < rows.end; row++) ranking(part, row).clear(has_floor ? ranking(0, row).scores()[count - 1] : -INFINITE);
    for (int token = along.begin; token < along.end; token += LOGIT_COLUMNS) {
      const Matrix logits{scratch.block, rows.size(), lesser(LOGIT_COLUMNS, along.end - token), LOGIT_COLUMNS + LANES};
      product.write(tiles, logits, token, bias, false);
      for (int i = 0; i < logits.rows; i++)
        ranking(part, rows.begin + i).absorb(logits[i], logits.columns, bans, [=](int t) { return token + t; });
    }
    if (part == 0) __atomic_store_n(first_has_ended + rows.begin, true, __ATOMIC_RELEASE);
  };
  for_each_band(team, w, x, most_rows, parts, rank, [&](Range rows) {
    for (int row = 0; row < rows.size(); row++) __atomic_store_n(first_has_ended + row, false, __ATOMIC_RELAXED);
    for_each_row(team, rows.size(), 32 * parts, [&](int row) {
      for (int part = 1; part < parts; part++) ranking(0, row).absorb(ranking(part, row));
      const float log_sum = ranking(0, row).report(tokens[rows.begin + row], log_probabilities[rows.begin + row]);
      if (log_sums) *log_sums[rows.begin + row] = log_sum;
    });
  });
}
