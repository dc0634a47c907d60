// Looking up tokens and positions, and the gradient of that.
#include "dropout.cuh"
#include "reduce.cuh"

struct Embed {
  Indices tokens, positions;
  Floats table, position_table;
  Matrix out;
  float scale;
  Dropout dropout;
};

KERNEL(embed, 256, Embed, a) {
  for_each_pack(a.out.rows, a.out.columns, [&](int row, int column) {
    const int token = *a.tokens[row];
    const Pack word = token < 0 ? Pack{} : load(a.table[token] + column);
    Pack sum = a.position_table.data ? load(a.position_table[*a.positions[row]] + column) : Pack{};
    const unsigned seed = a.dropout.seed_of(row);
    EACH(i) sum.at[i] = (a.scale * word.at[i] + sum.at[i]) * a.dropout.factor(seed, column + i);
    store(a.out[row] + column, sum);
  });
}

// The host has grouped the rows by the table row that they came from, so no two warps add to the same number.
struct AddGroups {
  Matrix out_gradient;
  Floats table_gradient;
  const int* groups;  // for each: the table's row, and where in this same array its members begin and end
  Varying<int> group_count;
  float scale;
  Dropout dropout;
};

// A warp has 8 packs of columns of one group, and reads 4 of its rows at a time.
KERNEL(add_groups, 256, AddGroups, a) {
  constexpr int PACKS = 8, TILE = PACKS * PACK;
  const int width = a.out_gradient.columns, tiles = (width - 1) / TILE + 1;
  const int task = block_number() * (thread_count() / WARP) + warp_number();
  if (task / tiles >= a.group_count.get()) return;
  const int* const group = a.groups + 3 * (task / tiles);
  const int column = task % tiles * TILE + lane_number() % PACKS * PACK, end = column < width ? group[2] : 0;

  Pack sums{};
  UNROLL_BY_4 for (int member = group[1] + lane_number() / PACKS; member < end; member += WARP / PACKS) {
    const int row = a.groups[member];
    const Pack gradient = load(a.out_gradient[row] + column);
    const unsigned seed = a.dropout.seed_of(row);
    EACH(i) sums.at[i] += gradient.at[i] * a.dropout.factor(seed, column + i);
  }
  EACH(i) sums.at[i] = over_lanes<PACKS>(sums.at[i], Sum{});
  if (lane_number() >= PACKS || column >= width) return;
  float* const to = a.table_gradient[group[0]] + column;
  Pack total = load(to);
  EACH(i) total.at[i] += a.scale * sums.at[i];
  store(to, total);
}
