// Attention on the tensor cores, for bfloat16 heads whose widths D_K and D_V are multiples of 32. Tiles of 16 waste
// little on a sentence, and a long input is only more tiles: no matrix of scores is ever stored.
#include "attention.cuh"
#include "fragments.cuh"

// The softmax is built up key tile by key tile, and the sums so far are scaled down when a larger score turns up.
KERNEL(attend, WARPS * WARP, Attention, a) {
  Task t;
  if (!find_task(a, t)) return;
  const int first = t.first_query + t.position, count = t.query_count - t.position;
  const auto queries = load_rows<D_K>(a.queries, first, count, t.head);
  RowSums<D_V> mixed;
  float largest[2] = {-INFINITE, -INFINITE}, total[2] = {};

  for (int j = 0; j < t.keys_seen(a, t.position + TILE - 1); j += TILE) {
    const auto keys = load_rows<D_K>(a.keys, t.first_key + j, t.key_count - j, t.head);
    const auto values = load_rows<D_V>(a.values, t.first_key + j, t.key_count - j, t.head);
    Square weights = dot_products(queries, keys);
    EACH_HALF(half) {
      const int query = t.position + row_of(half), seen = t.keys_seen(a, query);
      float highest = largest[half];
      EACH_COLUMN(i) {
        float& score = weights.at(half, i);
        const int key = j + Square::column_of(i);
        score = key < seen ? t.score(a, score, query, key) : -INFINITE;
        highest = fmaxf(highest, score);
      }
      highest = over_lanes<1, 4>(highest, Largest{});  // finite, since every query sees key 0
      const float shrink = exponential(largest[half] - highest);
      largest[half] = highest;
      total[half] *= shrink;
      scale_row(mixed, half, shrink);
      const unsigned seed = t.seed_of(a, query);
      EACH_COLUMN(i) {
        const float weight = exponential(weights.at(half, i) - highest);
        total[half] += weight;
        weights.at(half, i) = weight * a.dropout.factor(seed, j + Square::column_of(i));
      }
    }
    add_weighted(mixed, weights, values);
  }

  EACH_HALF(half) {
    const float sum = over_lanes<1, 4>(total[half], Sum{});
    scale_row(mixed, half, 1 / sum);
    if (row_of(half) < count && lane_number() % 4 == 0)
      t.log_sum_exp(a, t.position + row_of(half)) = largest[half] + logf(sum);
  }
  store_rows(a.out, first, count, t.head, mixed);
}

// What the backward pass needs of a tile of queries.
struct QueryTile {
  Rows<D_K> queries;
  Rows<D_V> d_out;
  float log_sum_exp[2];
  float average[2];  // of the gradient of the softmax's output, weighted by that output: out . d_out

  DEVICE QueryTile(const Attention& a, const Task& t, int position) {
    const int first = t.first_query + position, count = t.query_count - position;
    queries = load_rows<D_K>(a.queries, first, count, t.head);
    d_out = load_rows<D_V>(a.out_gradient, first, count, t.head);
    const auto out = load_rows<D_V>(a.out, first, count, t.head);
    EACH_HALF(half) {
      // Infinity gives the rows past the end a weight of 0.
      log_sum_exp[half] = row_of(half) < count ? t.log_sum_exp(a, position + row_of(half)) : INFINITE;
      average[half] = row_product(out, d_out, half);
    }
  }
};

// Adds the gradients of the products with keys j on to their buckets. Four lanes hold two rows between them, and the
// first two each collect one.
DEVICE void share_among_buckets(const Attention& a, const Task& t, int j, Square& gradient) {
  const int half = lane_number() % 4, query = t.position + row_of(half);
  const bool collects = half < 2 && query < t.query_count;
  if (collects && j == 0)
    for (int bucket = 0; bucket < a.scoring.bias_table.rows; bucket++) t.bias_share(a, query, bucket) = 0;
  for (int holder = 0; holder < 4; holder++) {
    EACH_COLUMN(i) {
      const int lane = lane_number() - half + holder, key = j + Square::column_of(i, lane);
      const float upper = from_lane(gradient.at(0, i), lane), lower = from_lane(gradient.at(1, i), lane);
      if (collects) t.bias_share(a, query, a.scoring.bucket_of(key - query)) += (half ? lower : upper) / a.scoring.scale;
    }
  }
}

// With p = softmax(s): ds = p * (dp - average).
DEVICE void query_gradients(const Attention& a, const Task& t) {
  const QueryTile q(a, t, t.position);
  RowSums<D_K> d_queries;
  for (int j = 0; j < t.keys_seen(a, t.position + TILE - 1); j += TILE) {
    const auto keys = load_rows<D_K>(a.keys, t.first_key + j, t.key_count - j, t.head);
    const auto values = load_rows<D_V>(a.values, t.first_key + j, t.key_count - j, t.head);
    Square scores = dot_products(q.queries, keys), gradient = dot_products(q.d_out, values);
    EACH_HALF(half) {
      const int query = t.position + row_of(half), seen = t.keys_seen(a, query);
      const unsigned seed = t.seed_of(a, query);
      EACH_COLUMN(i) {
        const int key = j + Square::column_of(i);
        const float p = key < seen ? exponential(t.score(a, scores.at(half, i), query, key) - q.log_sum_exp[half]) : 0;
        gradient.at(half, i) =
            a.scoring.scale * p * (gradient.at(half, i) * a.dropout.factor(seed, key) - q.average[half]);
      }
    }
    if (DISTANCE_BIAS) share_among_buckets(a, t, j, gradient);
    add_weighted(d_queries, gradient, keys);
  }
  store_rows(a.query_gradient, t.first_query + t.position, t.query_count - t.position, t.head, d_queries);
}

// The same with every square transposed: rows are keys, and columns are queries.
DEVICE void key_and_value_gradients(const Attention& a, const Task& t) {
  const int first = t.first_key + t.position, count = t.key_count - t.position;
  const auto keys = load_rows<D_K>(a.keys, first, count, t.head);
  const auto values = load_rows<D_V>(a.values, first, count, t.head);
  RowSums<D_K> d_keys;
  RowSums<D_V> d_values;
  for (int position = a.causal ? t.position : 0; position < t.query_count; position += TILE) {
    const QueryTile q(a, t, position);
    Square weights = dot_products(keys, q.queries), gradient = dot_products(values, q.d_out);
    EACH_COLUMN(i) {
      const int query = position + Square::column_of(i), seen = t.keys_seen(a, query);
      const int holder = Square::column_of(i) % 8 * 4;  // a lane that has this query as a row
      const float log_sum_exp = from_lane(q.log_sum_exp[i / 2], holder), average = from_lane(q.average[i / 2], holder);
      const unsigned seed = t.seed_of(a, query);
      EACH_HALF(half) {
        const int key = t.position + row_of(half);
        const float p = key < seen ? exponential(t.score(a, weights.at(half, i), query, key) - log_sum_exp) : 0;
        const float factor = a.dropout.factor(seed, key);
        weights.at(half, i) = p * factor;
        gradient.at(half, i) = a.scoring.scale * p * (gradient.at(half, i) * factor - average);
      }
    }
    add_weighted(d_values, weights, q.d_out);
    add_weighted(d_keys, gradient, q.queries);
  }
  store_rows(a.key_gradient, first, count, t.head, d_keys);
  store_rows(a.value_gradient, first, count, t.head, d_values);
}

// A warp owns its queries' gradients and its keys', so nothing is added atomically. The price is computing the
// scores twice, from rows that are in the cache by then.
#ifndef SPLIT
KERNEL(attend_backward, WARPS * WARP, Attention, a) {
  Task t;
  if (!find_task(a, t)) return;
  if (t.position < t.query_count) query_gradients(a, t);
  if (t.position < t.key_count) key_and_value_gradients(a, t);
}
#else
// As two launches, of which the first needs fewer registers.
KERNEL(split_query_gradients, WARPS * WARP, Attention, a) {
  Task t;
  if (find_task(a, t) && t.position < t.query_count) query_gradients(a, t);
}

KERNEL(split_key_gradients, WARPS * WARP, Attention, a) {
  Task t;
  if (find_task(a, t) && t.position < t.key_count) key_and_value_gradients(a, t);
}
#endif
