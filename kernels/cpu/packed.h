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
  static constexpr int WORK = WORK_FLOATS / 2;  // the part of a thread's scratch that it uses

  static constexpr int MOST_ROWS = 256;

  const Packed& w;
  const Matrix a;
  const QuantizedRows quantized;
  const Ints* runs[divide_up(MOST_ROWS, QUAD_ROWS)];  // by tile

  // As many as stay in the level-2 cache beside a panel. Plans are about as large as their rows, and at most 4 times.
  static int most_rows(const Packed& w) {
    const int each = w.int8 ? QuantizedRows::floats_per_row(w.inputs) * (HAS_PLANS ? 2 : 1) : w.inputs;
    const int cached = lesser(MOST_ROWS, WORK / 4 / each);
    return cached < TILE_ROWS ? TILE_ROWS : cached;
  }

  PackedProduct(const Packed& w, Matrix a, Scratch& scratch) : w(w), a(a), quantized(scratch.work, w.inputs) {}

  int tiles() const { return divide_up(a.rows, w.int8 ? QUAD_ROWS : TILE_ROWS); }

  // Must come before `write`, for every tile. Each range of tiles has its own memory.
  void prepare(Range these) {
    if (!w.int8) return;
    Ints* plan = reinterpret_cast<Ints*>(quantized[a.rows]) + these.begin * plan_vectors(quantized.words);
    for (int tile = these.begin; tile < these.end; tile++) {
      const int first = tile * QUAD_ROWS, count = lesser(QUAD_ROWS, a.rows - first);
      for (int row = first; row < first + count; row++) quantize_row(a[row], a.columns, quantized, row);
      runs[tile] = plan;
      plan = plan_runs(quantized, first, count, plan);
    }
  }

  // Writes the outputs from `first` on, which starts a panel.
  void write(Matrix out, int first, const float* bias, bool relu) const {
    const int height = w.int8 ? QUAD_ROWS : TILE_ROWS, words = w.words(), tiles = this->tiles();
    QuadTile tile{};
    tile.a_row = w.int8 ? quantized.stride() : a.stride;
    tile.a_step = 1;
    tile.b_step = TILE_COLUMNS;
    tile.out_row = out.stride;
    tile.depth = words;
    tile.relu = relu;
    tile.plane_words = quantized.words;
    // The weights come from memory, so while one panel is used, each of its tiles fetches a share of the next.
    tile.upcoming_step = divide_up(TILE_COLUMNS, tiles);
    for (int column = 0; column < out.columns; column += TILE_COLUMNS) {
      const int output = first + column;
      tile.b = w.start_of(output);
      tile.columns = lesser(TILE_COLUMNS, out.columns - column);
      tile.bias = bias ? bias + output : nullptr;
      tile.scales = w.scales() + output;
      tile.sums_at_zero = w.sums_at_zero() + output;
      for (int index = 0; index < tiles; index++) {
        const int row = index * height, rows = lesser(height, a.rows - row);
        tile.a = w.int8 ? quantized[row] : a[row];
        tile.runs = w.int8 ? runs[index] : nullptr;
        tile.out = out[row] + column;
        tile.upcoming = tile.b + Offset(words) * (TILE_COLUMNS + index * tile.upcoming_step);
        if (w.int8) multiply_quad_tile(tile, rows, CountTo<QUAD_ROWS>{});
        else multiply_tile<Singles>(tile, rows);
      }
    }
  }
};

// Calls body(rows, product) for nearly equal blocks of these rows. The product is not yet prepared.
template <class Body>
void for_each_row_block(const Packed& w, Matrix a, Range rows, Scratch& scratch, const Body& body) {
  const int blocks = divide_up(rows.size(), PackedProduct::most_rows(w));
  for (int block = 0; block < blocks; block++) {
    const Range part = share_of(rows.size(), 1, blocks, block), these{rows.begin + part.begin, rows.begin + part.end};
    PackedProduct product(w, a.part(these.begin, these.size(), 0, a.columns), scratch);
    body(these, product);
  }
}

// Plans cost too much for each thread to make its own. Once they are shared, small tasks let a free core help a slow one.
inline void multiply_by_shared_plans(Team* team, const Packed& w, Matrix a, const float* bias, bool relu, Matrix out) {
  const int threads = team_size(team), tasks = lesser(8 * threads, divide_up(out.columns, 2 * TILE_COLUMNS));
  for_each_row_block(w, a, {0, a.rows}, team_scratch(team), [&](Range rows, PackedProduct& product) {
    in_parallel(team, threads, [&](int index, Scratch&) { product.prepare(share_of(product.tiles(), 1, threads, index)); });
    in_parallel(team, tasks, [&](int index, Scratch&) {
      const Range along = share_of(out.columns, TILE_COLUMNS, tasks, index);
      product.write(out.part(rows.begin, rows.size(), along.begin, along.size()), along.begin, bias, relu);
    });
  });
}

inline void multiply_packed(Team* team, Arguments in) {
  const Matrix a = in.matrix();
  const Packed w = Packed::read(in);
  const float* const bias = in.matrix().data;
  const bool relu = in.flag();
  const Matrix out = in.matrix();
  if (w.int8 && HAS_PLANS && a.rows > 2 * QUAD_ROWS) return multiply_by_shared_plans(team, w, a, bias, relu, out);
  for_each_part(team, out.rows, out.columns, w.words(), [&](Range down, Range along, Scratch& scratch) {
    for_each_row_block(w, a, down, scratch, [&](Range rows, PackedProduct& product) {
      product.prepare({0, product.tiles()});
      product.write(out.part(rows.begin, rows.size(), along.begin, along.size()), along.begin, bias, relu);
    });
  });
}

// The output layer, log-softmax and top-k in one: logits exist only a block at a time, in the cache. Each task ranks
// one part of the vocabulary. The parts depend on its size alone, so the result does not depend on the threads.
inline void top_tokens_packed(Team* team, Arguments in) {
  constexpr int LOGIT_COLUMNS = 256, MOST_PARTS = 8;
  const Matrix x = in.matrix();
  const Packed w = Packed::read(in);
  const float *const bias = in.matrix().data, *const bans = in.matrix().data;
  const Indices tokens = in.indices();
  const Matrix log_probabilities = in.matrix();

  const int parts = lesser(MOST_PARTS, divide_up(w.outputs, 2048)), count = tokens.columns;
  const int floats_each = Ranking::floats_for(count), most_rows = (WORK_FLOATS - PackedProduct::WORK) / floats_each / parts;
  float* const rankings = team_scratch(team).work + PackedProduct::WORK;
  for (int first = 0; first < x.rows; first += most_rows) {
    const int height = lesser(most_rows, x.rows - first), bands = lesser(height, divide_up(team_size(team), parts));
    const Matrix these = x.part(first, height, 0, x.columns);
    const auto ranking = [&](int part, int row) { return Ranking{rankings + (part * height + row) * floats_each, count}; };
    in_parallel(team, parts * bands, [&](int index, Scratch& scratch) {
      const int part = index / bands;
      const Range along = share_of(w.outputs, TILE_COLUMNS, parts, part);
      for_each_row_block(w, these, share_of(height, 1, bands, index % bands), scratch, [&](Range rows, auto& product) {
        product.prepare({0, product.tiles()});
        for (int row = rows.begin; row < rows.end; row++) ranking(part, row).clear();
        for (int token = along.begin; token < along.end; token += LOGIT_COLUMNS) {
          const Matrix logits{scratch.block, rows.size(), lesser(LOGIT_COLUMNS, along.end - token), LOGIT_COLUMNS + LANES};
          product.write(logits, token, bias, false);
          for (int i = 0; i < logits.rows; i++)
            ranking(part, rows.begin + i).absorb(logits[i], logits.columns, bans, [=](int t) { return token + t; });
        }
      });
    });
    for (int row = 0; row < height; row++) {
      for (int part = 1; part < parts; part++) ranking(0, row).absorb(ranking(part, row));
      ranking(0, row).report(tokens[first + row], log_probabilities[first + row]);
    }
  }
}
