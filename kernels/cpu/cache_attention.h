// Attention for one query at a time, over the decoder's caches. Reading those from memory takes longer than the
// arithmetic, so they may be narrow, and are fetched ahead.
#pragma once

struct TwoVectors {
  Floats first, second;
};

// A kind of row gives two vectors from `at` on, of which `left` numbers remain in the head.
struct WholeVectors {
  static constexpr int PER_WORD = 1;
  using Plain = WholeVectors;
  static INLINE TwoVectors read(const float* at, int) { return {load(at), load(at + LANES)}; }
  static INLINE void write(float* at, TwoVectors x, int) { store(at, x.first), store(at + LANES, x.second); }
};

struct AnyWidth {
  static constexpr int PER_WORD = 1;
  using Plain = AnyWidth;
  static INLINE TwoVectors read(const float* at, int left) {
    return {load_first(at, lesser(left, LANES)), left > LANES ? load_first(at + LANES, lesser(left - LANES, LANES)) : Floats{}};
  }
  static INLINE void write(float* at, TwoVectors x, int left) {
    store_first(at, x.first, lesser(left, LANES));
    if (left > LANES) store_first(at + LANES, x.second, lesser(left - LANES, LANES));
  }
};

// Each word holds a number of the first vector in its lower half and one of the second in its upper, as bfloat16.
struct Narrow {
  static constexpr int PER_WORD = 2;
  using Plain = WholeVectors;
  static INLINE TwoVectors read(const float* at, int) {
    const Bits words = Bits(load(at));
    return {Floats(words << 16), Floats(words & 0xffff0000)};
  }
  static INLINE void write(float* at, TwoVectors x) {
    const auto rounded = [](Bits bits) { return bits + 0x7fff + (bits >> 16 & 1); };  // to the nearest, or the even
    store(at, Floats(rounded(Bits(x.first)) >> 16 | (rounded(Bits(x.second)) & 0xffff0000)));
  }
};

inline void scatter_narrow(Team* team, Arguments in) {
  const Matrix out = in.matrix();
  const Indices rows = in.indices();
  const Matrix x = in.matrix();
  for_each_row(team, x.rows, x.columns, [=](int row) {
    const float* const from = x[row];
    float* const to = out[*rows[row]];
    for (int word = 0; word < out.columns; word += LANES) Narrow::write(to + word, WholeVectors::read(from + 2 * word, 0));
  });
}

// Fetches listed rows a cache line at a time. Memory gives whole rows twice as fast as one head's part of each.
struct RowFetcher {
  Matrix rows;  // keys and values lie side by side
  const int *next, *end;
  Offset step;
  const float *at = nullptr, *row_end = nullptr;

  template <int LINES>
  INLINE void fetch() {
    if (at >= row_end) {
      if (next >= end) return;
      at = rows[*next], row_end = at + rows.columns, next += step;
    }
#pragma GCC unroll 32
    for (int line = 0; line < LINES; line++) __builtin_prefetch(at + 16 * line, 0, 2);
    at += 16 * LINES;
  }
};

template <class Cache>
struct CacheAttention : Heads {
  Matrix out;
  Indices key_rows, lists;

  // Cache lines in two vectors of a row, rounded up.
  static constexpr int LINES = divide_up(2 * LANES, 16 * Cache::PER_WORD);

  // Where a query's keys and values lie, and what each adds to its scores. The last is repeated to fill a vector.
  struct Listed {
    typedef const float* Row __attribute__((may_alias));
    Row *keys, *values, *biases;
    int length;
  };

  INLINE Listed listed(int row, float* memory) const {
    const int first = lists[row][0], length = lists[row][1], padded = round_up(length, LANES);
    const auto rows = reinterpret_cast<typename Listed::Row*>(memory);
    const Listed these{rows, rows + padded, rows + 2 * padded, length};
    for (int i = 0; i < padded; i++) {
      const int t = lesser(i, length - 1), key = *key_rows[first + t];
      these.keys[i] = keys[key];
      these.values[i] = values[key];
      if (bias) these.biases[i] = bias.table[bias.bucket(t + 1 - length)];
    }
    return these;
  }

  // The list that follows a query's own is likely to be the thread's next. A query that shares its list has no part.
  INLINE RowFetcher upcoming(int row) const {
    const int first = lists[row][0], after = first + lists[row][1];
    const int end = row > 0 && lists[row - 1][0] == first ? after : lesser(2 * after - first, key_rows.rows);
    return {{keys.data, keys.rows, keys.columns + values.columns, keys.stride}, key_rows[after], key_rows[end], key_rows.stride};
  }

  // weights[t] = scale * query . key t + bias
  INLINE void score(int row, int head, const Listed& list, float* weights, RowFetcher& fetcher) const {
    const int d_k = queries.columns / heads;
    for (int t = 0; t < list.length; t += LANES) {
      Floats sums[LANES];
#pragma GCC unroll 16
      for (int i = 0; i < LANES; i++) sums[i] = bias ? Floats{list.biases[t + i][head]} : Floats{};
      for (int column = 0; column < d_k; column += 2 * LANES) {
        const TwoVectors q = Cache::Plain::read(queries[row] + head * d_k + column, d_k - column);
        const Floats first = q.first * scale, second = q.second * scale;
        const Offset word = (head * d_k + column) / Cache::PER_WORD;
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) {
          const TwoVectors k = Cache::read(list.keys[t + i] + word, d_k - column);
          sums[i] = multiply_add(second, k.second, multiply_add(first, k.first, sums[i]));
        }
        fetcher.fetch<LANES * LINES>();
      }
      store(weights + t, sums_of_each(sums));
    }
  }

  INLINE void mix(int row, int head, const Listed& list, const float* weights, float share, RowFetcher& fetcher) const {
    const int d_v = out.columns / heads;
    for (int column = 0; column < d_v; column += 2 * LANES) {
      const Offset word = (head * d_v + column) / Cache::PER_WORD;
      TwoVectors even{}, odd{};  // sums that do not wait for one another
      const auto add = [&](TwoVectors& sums, int t) __attribute__((always_inline)) {
        const TwoVectors value = Cache::read(list.values[t] + word, d_v - column);
        const Floats weight = splat(weights[t]);
        sums = {multiply_add(weight, value.first, sums.first), multiply_add(weight, value.second, sums.second)};
      };
      int t = 0;
      for (; t + 1 < list.length; t += 2) add(even, t), add(odd, t + 1), fetcher.fetch<2 * LINES>();
      if (t < list.length) add(even, t);
      const TwoVectors mixed{(even.first + odd.first) * share, (even.second + odd.second) * share};
      Cache::Plain::write(out[row] + head * d_v + column, mixed, d_v - column);
    }
  }

  // A row is shared among threads only when there are few.
  void run(Team* team) const {
    const int parts = lesser(heads, divide_up(team_size(team), queries.rows));
    in_parallel(team, queries.rows * parts, [this, parts](int index, Scratch& scratch) {
      const CacheAttention a = *this;  // a local copy, which no store can be thought to change
      const int row = index / parts;
      const Range these = share_of(a.heads, 1, parts, index % parts);
      const Listed list = a.listed(row, scratch.block);
      RowFetcher fetcher = a.upcoming(row);
      float* const weights = scratch.work;
      for (int head = these.begin; head < these.end; head++) {
        a.score(row, head, list, weights, fetcher);
        a.mix(row, head, list, weights, 1 / exponentiate(weights, list.length, largest_of(weights, list.length)), fetcher);
      }
    });
  }
};

template <class Cache>
void attend_listed(Team* team, Arguments in) {
  CacheAttention<Cache>{Heads::read(in), in.matrix(), in.indices(), in.indices()}.run(team);
}

inline void attend_cache(Team* team, Arguments in) {
  Arguments peek = in;
  const Heads all = Heads::read(peek);
  const int unit = all.heads * 2 * LANES;
  if (all.keys.columns % unit == 0 && all.values.columns % unit == 0) attend_listed<WholeVectors>(team, in);
  else attend_listed<AnyWidth>(team, in);
}

inline void attend_narrow(Team* team, Arguments in) { attend_listed<Narrow>(team, in); }
