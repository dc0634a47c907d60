// Attention over packed sentences. Scores are held as [keys, queries], so that each lane is one query and a softmax
// runs down the rows with no sum across lanes. Queries are taken a tile's width at a time.
#pragma once

// The scores and their gradient must fit the scratch. bindings.ts refuses more.
constexpr int MOST_KEYS = 8192;
static_assert(2 * MOST_KEYS * TILE_COLUMNS <= WORK_FLOATS);

struct Attention : Heads {
  Indices spans;
  bool causal;
  Dropout dropout;
  Matrix out, log_sum_exp;

  static Attention read(Arguments& in) {
    return {Heads::read(in), in.indices(), in.flag(), in.dropout(), in.matrix(), in.matrix()};
  }
};

// A head's numbers lie in short pieces, which the processor does not foresee, and a short sentence's work is less than
// the wait for them. So between its steps, each head asks for a share of the next sentence's whole rows.
constexpr int MOST_UPCOMING_ROWS = 16;

INLINE void fetch(Matrix m, Range rows) {
  for (int row = rows.begin; row < rows.end; row++)
    for (int column = 0; column < m.columns; column += 16) fetch(m[row] + column);
}

// Some queries of one span and head, with the keys that they may see.
struct QueryBlock {
  const Attention& attention;
  int head;
  int position;  // of the first query within its span
  int first_query, query_count, first_key, key_count;
  Range upcoming_queries, upcoming_keys;  // the rows of the next span that this block fetches into the cache

  Matrix head_of(Matrix m, int first, int count) const {
    const int width = m.columns / attention.heads;
    return m.part(first, count, head * width, width);
  }
  Matrix at_queries(Matrix m) const { return head_of(m, first_query, query_count); }
  Matrix at_keys(Matrix m) const { return head_of(m, first_key, key_count); }

  // Room for [keys, queries], in rows of whole vectors.
  Matrix table(float* memory) const { return {memory, key_count, query_count, round_up(query_count, LANES)}; }

  // Fills a table with (a row for each key) . (a row for each query). The lanes past the last query repeat it.
  void dot_products(Matrix table, Matrix by_key, Matrix by_query, Scratch& scratch) const {
    const Matrix keys = at_keys(by_key), queries = at_queries(by_query);
    table.columns = table.stride;
    for (int first = 0; first < keys.columns; first += BLOCK_DEPTH) {
      const Matrix panel{scratch.block, lesser(BLOCK_DEPTH, keys.columns - first), table.columns, TILE_COLUMNS};
      const auto numbers_of = [&](int query, auto at) { return at.load(queries[lesser(query, query_count - 1)] + first); };
      pack_transposed_panels(table.columns, panel.rows, panel.data, numbers_of);
      multiply_in_place({keys.part(0, key_count, first, panel.rows), false, panel, false, table, first > 0});
    }
  }

  // Q K^T, and the distance bias over the scale. A key's biases for neighbouring queries are neighbours in one line.
  void unscaled_scores(Matrix table, Scratch& scratch) const {
    dot_products(table, attention.keys, attention.queries, scratch);
    const DistanceBias& bias = attention.bias;
    if (!bias) return;
    float* const line = scratch.block;
    for (int i = 0; i < key_count + table.stride; i++)
      line[i] = bias.table[bias.bucket(key_count - 1 - position - i)][head] / attention.scale;
    for (int key = 0; key < key_count; key++)
      across(table.stride, [&](auto at) { at.add_to(table[key], at.load(line + key_count - 1 - key)); });
  }

  // Sums each query's gradients of the unscaled scores, bucket by bucket.
  void write_bias_shares(Matrix shares, Matrix d_scores) const {
    const DistanceBias bias = attention.bias;
    for (int query = 0; query < query_count; query++) {
      float sums[MOST_BUCKETS];
      across(bias.table.rows, [&](auto at) { at.store(sums, Floats{}); });
      for (int key = 0; key < key_count; key++) sums[bias.bucket(key - position - query)] += d_scores[key][query];
      for (int bucket = 0; bucket < bias.table.rows; bucket++)
        shares[first_query + query][bucket * attention.heads + head] = sums[bucket] / attention.scale;
    }
  }

  // The scaled and masked scores of one key for the queries from `lane` on.
  INLINE Floats masked(Floats scores, int key, int lane) const {
    return attention.causal ? (lane_numbers() + (position + lane) >= key ? scores : splat(-INFINITE)) : scores;
  }

  Bits dropout_seeds(int lane) const {
    return attention.dropout.seed_of(Bits(first_query + lane + lane_numbers()) * attention.heads + head);
  }
};

// Calls body(block, first_visit, scratch). The blocks of one span and head come in order, on one thread.
template <class Body>
void for_each_query_block(Team* team, const Attention& a, const Body& body) {
  const auto visit = [&](int number, int head, Scratch& scratch) {
    const int* const span = a.spans[number];
    const auto upcoming = [&](int side) -> Range {
      if (number + 1 == a.spans.rows) return {};
      const int first = a.spans[number + 1][side], count = a.spans[number + 1][side + 1];
      const int each = lesser(MOST_UPCOMING_ROWS, divide_up(count, a.heads));
      return {first + head * each, first + lesser(count, (head + 1) * each)};
    };
    // Last block first: it sees every key, even under the causal mask.
    for (int position = (span[1] - 1) / TILE_COLUMNS * TILE_COLUMNS; position >= 0; position -= TILE_COLUMNS) {
      const int count = lesser(TILE_COLUMNS, span[1] - position), key_count = a.causal ? position + count : span[3];
      QueryBlock block{a, head, position, span[0] + position, count, span[2], key_count, {}, {}};
      if (position == 0) block.upcoming_queries = upcoming(0), block.upcoming_keys = upcoming(2);
      body(block, position + count == span[1], scratch);
    }
  };
  // Taking a task waits for all earlier stores, so heads go apart only where there are too few spans to share.
  const int parts = a.spans.rows >= 16 * team_size(team) ? 1 : a.heads, each = a.heads / parts;
  in_parallel(team, a.spans.rows * parts, [&](int index, Scratch& scratch) {
    for (int head = 0; head < each; head++) visit(index / parts, index % parts * each + head, scratch);
  });
}

// Turns dot products into dropout(softmax(scale * products)).
inline void softmax_down(const QueryBlock block, const Matrix table) {
  const Dropout dropout = block.attention.dropout;
  const float scale = block.attention.scale;
  const Matrix log_sum_exp = block.at_queries(block.attention.log_sum_exp);
  for (int lane = 0; lane < block.query_count; lane += LANES) {
    Floats largest = splat(-INFINITE), total{};
    for (int key = 0; key < table.rows; key++)
      largest = larger(largest, block.masked(scale * load(table[key] + lane), key, lane));
    for (int key = 0; key < table.rows; key++) {
      const Floats weight = exponential(block.masked(scale * load(table[key] + lane), key, lane) - largest);
      store(table[key] + lane, weight);
      total += weight;
    }
    const Floats share = 1.f / total, logarithms = largest + logarithm(total);
    const Bits seeds = block.dropout_seeds(lane);
    for (int key = 0; key < table.rows; key++)
      store(table[key] + lane, load(table[key] + lane) * share * dropout.factors(seeds, unsigned(key) + Bits{}));
    for (int i = 0; i < lesser(LANES, block.query_count - lane); i++) *log_sum_exp[lane + i] = logarithms[i];
  }
}

// For the few rows of a sentence, packing and its bookkeeping cost as much as the sums.
INLINE void multiply_small(const Product& p, Scratch& scratch) {
  if (p.out.columns % LANES == 0 && p.out.rows <= STRIP_ROWS && p.depth() <= STRIP_ROWS) multiply_in_place(p);
  else multiply_here(p, scratch);
}

inline void attend(Team* team, Arguments in) {
  const Attention a = Attention::read(in);
  for_each_query_block(team, a, [&](const QueryBlock& block, bool, Scratch& scratch) {
    const Matrix weights = block.table(scratch.work);
    fetch(a.queries, block.upcoming_queries);
    block.unscaled_scores(weights, scratch);
    fetch(a.keys, block.upcoming_keys);
    softmax_down(block, weights);
    fetch(a.values, block.upcoming_keys);
    multiply_small({weights, true, block.at_keys(a.values), false, block.at_queries(a.out)}, scratch);
    fetch(a.out, block.upcoming_queries);
  });
}

// In: the dot products, and the gradient of the dropped-out weights. Out: those weights, and the gradient of the dot
// products. With p = softmax(s): ds = p * (dp - sum(p * dp)).
inline void softmax_down_backward(const QueryBlock block, const Matrix table, const Matrix gradient) {
  const Dropout dropout = block.attention.dropout;
  const float scale = block.attention.scale;
  const Matrix log_sum_exp = block.at_queries(block.attention.log_sum_exp);
  for (int lane = 0; lane < block.query_count; lane += LANES) {
    float logarithms[LANES] = {};
    for (int i = 0; i < lesser(LANES, block.query_count - lane); i++) logarithms[i] = *log_sum_exp[lane + i];
    const Floats shift = load(logarithms);
    const Bits seeds = block.dropout_seeds(lane);
    Floats total{};
    for (int key = 0; key < table.rows; key++) {
      const Floats p = exponential(block.masked(scale * load(table[key] + lane), key, lane) - shift);
      const Floats factors = dropout.factors(seeds, unsigned(key) + Bits{});
      const Floats p_dp = p * factors * load(gradient[key] + lane);
      store(table[key] + lane, factors > 0.f ? p : -p);  // the sign remembers the mask for the second pass
      store(gradient[key] + lane, p_dp);
      total += p_dp;
    }
    for (int key = 0; key < table.rows; key++) {
      const Floats signed_p = load(table[key] + lane), p = larger(-signed_p, signed_p);
      store(gradient[key] + lane, scale * (load(gradient[key] + lane) - p * total));
      store(table[key] + lane, larger(Floats{}, signed_p) * dropout.kept_scale);
    }
  }
}

inline void attend_backward(Team* team, Arguments in) {
  const Attention a = Attention::read(in);
  const Matrix d_out = in.matrix(), d_queries = in.matrix(), d_keys = in.matrix(), d_values = in.matrix();
  const Matrix bias_shares = in.matrix();
  for_each_query_block(team, a, [&](const QueryBlock& block, bool first_visit, Scratch& scratch) {
    const Matrix weights = block.table(scratch.work), d_scores = block.table(weights[weights.rows]);
    fetch(a.queries, block.upcoming_queries);
    block.unscaled_scores(weights, scratch);
    fetch(a.keys, block.upcoming_keys);
    block.dot_products(d_scores, a.values, d_out, scratch);
    fetch(a.values, block.upcoming_keys);
    softmax_down_backward(block, weights, d_scores);
    if (bias_shares) block.write_bias_shares(bias_shares, d_scores);
    fetch(d_out, block.upcoming_queries);
    multiply_small({d_scores, true, block.at_keys(a.keys), false, block.at_queries(d_queries)}, scratch);
    fetch(d_queries, block.upcoming_queries);
    multiply_small({d_scores, false, block.at_queries(a.queries), false, block.at_keys(d_keys), !first_visit}, scratch);
    fetch(d_keys, block.upcoming_keys);
    multiply_small({weights, false, block.at_queries(d_out), false, block.at_keys(d_values), !first_visit}, scratch);
    fetch(d_values, block.upcoming_keys);
  });
}
