// The matrix product. A block of B is packed to stay in the level-2 cache, and the rows of A stream past it.
#pragma once

struct Product {
  Matrix a;
  bool transpose_a;
  Matrix b;
  bool transpose_b;
  Matrix out;
  bool accumulate = false;
  const float* bias = nullptr;
  bool relu = false;

  int depth() const { return transpose_a ? a.rows : a.columns; }

  // The product that gives these rows and columns of the result, from this range of k.
  Product part(Range rows, Range columns, Range k) const {
    const auto cut = [](Matrix m, bool transposed, Range down, Range along) {
      return transposed ? m.part(along.begin, along.size(), down.begin, down.size())
                        : m.part(down.begin, down.size(), along.begin, along.size());
    };
    const bool last = k.end == depth();
    return {cut(a, transpose_a, rows, k), transpose_a, cut(b, transpose_b, k, columns), transpose_b,
            cut(out, false, rows, columns), accumulate || k.begin > 0,
            bias && last ? bias + columns.begin : nullptr, relu && last};
  }

  // What all tiles share, if B is packed.
  Tile tile(int steps) const {
    Tile tile{};
    tile.b_step = TILE_COLUMNS;
    tile.out_row = out.stride;
    tile.depth = steps;
    tile.accumulate = accumulate;
    tile.relu = relu;
    return tile;
  }

  void aim(Tile& tile, int row, int column) const {
    tile.out = out[row] + column;
    tile.columns = lesser(TILE_COLUMNS, out.columns - column);
    tile.bias = bias ? bias + column : nullptr;
  }
};

// For a product of at most BLOCK_DEPTH by BLOCK_COLUMNS.
inline void multiply_block(const Product& p, Scratch& scratch) {
  const int rows = p.out.rows, columns = p.out.columns, depth = p.depth();
  // Packing pays only for what is read many times, or would otherwise be read in long strides.
  const bool pack_b = p.transpose_b || columns % LANES != 0 || rows > STRIP_ROWS;
  const bool pack_a = p.transpose_a && p.a.stride > TILE_COLUMNS;
  const auto numbers_of_column = [b = p.b](int column, auto at) { return at.load(b[column]); };
  if (p.transpose_b) pack_transposed_panels(columns, depth, scratch.block, numbers_of_column);
  else if (pack_b) pack_panels(p.b, scratch.block);

  Tile tile = p.tile(depth);
  tile.a_row = p.transpose_a ? 1 : p.a.stride;
  tile.a_step = pack_a ? TILE_ROWS : p.transpose_a ? p.a.stride : 1;
  if (!pack_b) tile.b_step = p.b.stride;
  for (int row = 0, ahead = 0; row < rows; row += TILE_ROWS) {
    const int in_strip = row % STRIP_ROWS;
    if (pack_a && in_strip == 0) pack_slivers(p.a.part(0, depth, row, lesser(STRIP_ROWS, rows - row)), scratch.strip);
    if (in_strip == 0) ahead = 0;
    tile.a = pack_a ? scratch.strip + in_strip * depth : p.a.data + row * tile.a_row;
    for (int column = 0; column < columns; column += TILE_COLUMNS) {
      tile.b = pack_b ? scratch.block + column * depth : p.b.data + column;
      p.aim(tile, row, column);
      // A strip's first tiles each fetch one cache line from every row of the next strip.
      const bool fetches = pack_a && ahead <= STRIP_ROWS;
      tile.upcoming = fetches ? p.a.data + (row - in_strip + STRIP_ROWS) + ahead : tile.b;
      tile.upcoming_step = fetches ? p.a.stride : 0;
      if (fetches) ahead += 16;
      multiply_tile<Singles>(tile, lesser(TILE_ROWS, rows - row));
    }
  }
}

// With no packing, for a B that is [depth, whole vectors] and in the level-1 cache. There is no bias and no ReLU.
INLINE void multiply_in_place(const Product& p) {
  const Offset a_row = p.transpose_a ? 1 : p.a.stride, a_step = p.transpose_a ? p.a.stride : 1;
  const auto tile_at = [&](int row, int column) {
    const float* const b = p.b.data + column;
    return Tile{p.a.data + row * a_row, a_row, a_step, b, p.b.stride, p.out[row] + column, p.out.stride, p.depth(),
                lesser(TILE_COLUMNS, p.out.columns - column), nullptr, p.accumulate, false, b, 0, nullptr, nullptr};
  };
  for (int column = 0; column < p.out.columns; column += TILE_COLUMNS)
    for (int row = 0; row < p.out.rows; row += TILE_ROWS)
      multiply_tile<Singles>(tile_at(row, column), lesser(TILE_ROWS, p.out.rows - row));
}

using BlockProduct = void (*)(const Product&, Scratch&);

// On the calling thread.
template <BlockProduct multiply_block = multiply_block>
void multiply_here(const Product& p, Scratch& scratch) {
  const int depth = p.depth(), columns = p.out.columns;
  if (depth <= BLOCK_DEPTH && columns <= BLOCK_COLUMNS) return multiply_block(p, scratch);
  const int layers = divide_up(depth, BLOCK_DEPTH), blocks = divide_up(columns, BLOCK_COLUMNS);
  for (int block = 0; block < blocks; block++) {
    const Range these = share_of(columns, TILE_COLUMNS, blocks, block);
    for (int layer = 0; layer < layers; layer++)
      multiply_block(p.part({0, p.out.rows}, these, share_of(depth, 16, layers, layer)), scratch);
  }
}

struct Grid {
  int down, along;
};

// Each task reads its rows of A and packs its columns of B, so the squarest parts share the least work.
inline Grid grid_for(int rows, int columns, int tasks) {
  Grid best{1, 1};
  float least = INFINITE;
  for (int down = tasks; down >= 1; down--) {
    const int along = tasks / down;
    const float height = divide_up(divide_up(rows, TILE_ROWS), down) * TILE_ROWS;
    const float width = divide_up(divide_up(columns, TILE_COLUMNS), along) * TILE_COLUMNS;
    const float cost = height * width + 16 * (height + width);  // moving a number costs about 16 multiply-adds
    if (cost < least) least = cost, best = {down, along};
  }
  return best;
}

// Calls body(rows, columns, scratch) for parts of a product, as many as are worth a thread each.
template <class Body>
void for_each_part(Team* team, int rows, int columns, int depth, const Body& body) {
  constexpr float MULTIPLICATIONS_PER_TASK = 100000;
  const float worthwhile = 1 + float(rows + 16) * columns * depth / MULTIPLICATIONS_PER_TASK;
  const Grid grid = grid_for(rows, columns, worthwhile < team_size(team) ? int(worthwhile) : team_size(team));
  in_parallel(team, grid.down * grid.along, [&](int index, Scratch& scratch) {
    const Range down = share_of(rows, TILE_ROWS, grid.down, index / grid.along);
    const Range along = share_of(columns, TILE_COLUMNS, grid.along, index % grid.along);
    if (down.size() > 0 && along.size() > 0) body(down, along, scratch);
  });
}

template <BlockProduct multiply_block>
void multiply_with(Team* team, Arguments in) {
  const Product p{in.matrix(), in.flag(), in.matrix(), in.flag(), in.matrix(), in.flag(), in.matrix().data, in.flag()};
  for_each_part(team, p.out.rows, p.out.columns, p.depth(), [&](Range rows, Range columns, Scratch& scratch) {
    multiply_here<multiply_block>(p.part(rows, columns, {0, p.depth()}), scratch);
  });
}

inline void multiply(Team* team, Arguments in) { multiply_with<multiply_block>(team, in); }
