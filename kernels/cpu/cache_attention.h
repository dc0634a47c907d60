// Attention for one query at a time, over the decoder's caches. Reading those from memory takes longer than the
// arithmetic, so the next query's rows are fetched meanwhile.
#pragma once

// Fetches listed rows at an even pace, since a processor drops the fetches of a burst. Memory gives whole rows twice
// as fast as one head's part of each.
struct RowFetcher {
  static constexpr int PIECE = 17 * 16;  // floats

  Matrix rows;
  Indices listed;
  int period = 1, wait = 1, next = 0, column = 0;

  // Spreads the work over so many calls of `tick`.
  INLINE void pace(int ticks) {
    const int pieces = listed.rows * divide_up(rows.columns, PIECE);
    period = pieces < ticks ? ticks / (pieces + 1) : 1;
  }

  INLINE void tick() {
    if (--wait > 0) return;
    wait = period;
    if (next == listed.rows) return;
    const float* const row = rows[*listed[next]];
    const int end = lesser(column + PIECE, rows.columns);
    for (; column < end; column += 16) __builtin_prefetch(row + column, 0, 2);
    if (column >= rows.columns) column = 0, next++;
  }
};

typedef const float* RowPointer __attribute__((may_alias));

// One query's view of a cache. Its last key is repeated to fill a vector.
struct KeyList {
  int length, padded;
  RowPointer *keys, *values;
  RowFetcher fetcher;
  float* spare;  // for tables of [heads, padded]

  // Gives table[i][t] = number i of row_of(t).
  template <class RowOf>
  INLINE Matrix transposed(int count, RowOf row_of) {
    const Matrix table{spare, round_up(count, LANES), padded, padded};
    spare = table[table.rows];
    for (int t = 0; t < padded; t += LANES) {
      across(count, [&](auto at) {
        Floats square[LANES];
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) square[i] = at.load(row_of(t + i));
        transpose(square);
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) store(table[at.first + i] + t, square[i]);
      });
    }
    return table;
  }
};

struct CacheAttention : Heads {
  Matrix out;
  Indices key_rows, lists;

  static CacheAttention read(Arguments& in) { return {Heads::read(in), in.matrix(), in.indices(), in.indices()}; }

  // The next query's list is likely to be the thread's next. Neighbours that share a list each fetch a part of it.
  INLINE Indices upcoming(int row) const {
    constexpr int MOST_SHARING = 16;
    int begin = row, end = row + 1;
    while (begin > 0 && row - begin < MOST_SHARING && lists[begin - 1][0] == lists[row][0]) begin--;
    while (end < lists.rows && end - row < MOST_SHARING && lists[end][0] == lists[row][0]) end++;
    if (end == lists.rows) return {};
    const Range part = share_of(lists[end][1], 1, end - begin, row - begin);
    return key_rows.part(lists[end][0] + part.begin, part.size(), 0, 1);
  }

  INLINE KeyList list_of(int row, int row_width, Scratch& scratch) const {
    const int first = lists[row][0], length = lists[row][1], padded = round_up(length, LANES);
    const RowFetcher fetcher{{keys.data, keys.rows, row_width, keys.stride}, upcoming(row)};
    RowPointer* const rows = reinterpret_cast<RowPointer*>(scratch.block);
    for (int t = 0; t < padded; t++) {
      const int key = *key_rows[first + lesser(t, length - 1)];
      rows[t] = keys[key], rows[padded + t] = values[key];
    }
    return {length, padded, rows, rows + padded, fetcher, scratch.work + padded};
  }

  // [heads, keys], or nothing.
  INLINE Matrix biases_of(KeyList& list, Range these) const {
    if (!bias) return {};
    return list.transposed(these.size(), [&](int t) { return bias.table[bias.bucket(t + 1 - list.length)] + these.begin; });
  }

  // Calls body(row, heads, scratch). A row is shared among threads only when there are few.
  template <class Body>
  void for_each_query(Team* team, const Body& body) const {
    constexpr int MOST_HEADS = 32;  // whose tables fit the scratch at any length
    const int wanted = lesser(heads, divide_up(team_size(team), queries.rows)), needed = divide_up(heads, MOST_HEADS);
    const int parts = wanted < needed ? needed : wanted;
    in_parallel(team, queries.rows * parts, [&](int index, Scratch& scratch) {
      body(index / parts, share_of(heads, 1, parts, index % parts), scratch);
    });
  }
};

inline void attend_cache(Team* team, Arguments in) {
  constexpr int CHAINS = 4;  // sums that do not wait for one another
  const CacheAttention shared = CacheAttention::read(in);
  shared.for_each_query(team, [&](int row, Range heads, Scratch& scratch) {
    const CacheAttention a = shared;  // a local copy, which no store can be thought to change
    const int d_k = a.queries.columns / a.heads, d_v = a.out.columns / a.heads;
    KeyList list = a.list_of(row, a.keys.columns + a.values.columns, scratch);  // a key's value mostly follows it
    list.fetcher.pace(heads.size() * divide_up(d_v, LANES) * divide_up(list.length, CHAINS));
    const Matrix biases = a.biases_of(list, heads);
    float* const weights = scratch.work;
    for (int head = heads.begin; head < heads.end; head++) {
      for (int t = 0; t < list.length; t += LANES) {
        Floats sums[LANES] = {};
        across(d_k, [&](auto at) {
          const Floats query = at.load(a.queries[row] + head * d_k);
#pragma GCC unroll 16
          for (int i = 0; i < LANES; i++) sums[i] = multiply_add(query, at.load(list.keys[t + i] + head * d_k), sums[i]);
        });
        store(weights + t, a.scale * sums_of_each(sums) + (biases ? load(biases[head - heads.begin] + t) : Floats{}));
      }
      const float share = 1 / exponentiate(weights, list.length, largest_of(weights, list.length));
      across(d_v, [&](auto at) {
        Floats sums[CHAINS] = {};
        for (int t = 0; t < list.length; t += CHAINS) {
#pragma GCC unroll 4
          for (int i = 0; i < CHAINS; i++) {
            if (t + i < list.length) sums[i] = multiply_add(splat(weights[t + i]), at.load(list.values[t + i] + head * d_v), sums[i]);
          }
          list.fetcher.tick();
        }
        at.store(a.out[row] + head * d_v, ((sums[0] + sums[1]) + (sums[2] + sums[3])) * share);
      });
    }
  });
}
