// A cache of 8 bits a number. A row has every head's key, every head's value, the keys' scales and the values' scales.
// Byte j of a head's word w stands for its number j * words + w, so that a vector of words gives four whole vectors.
#pragma once

INLINE float largest_magnitude(const float* x, int width) {
  Floats magnitudes{};
  across(width, [&](auto at) { magnitudes = larger(Floats(Bits(at.load(x)) & 0x7fffffff), magnitudes); });
  return largest_lane(magnitudes);
}

// Byte j of each word as a number from -2^31 to 2^31, with the bytes below it as a fraction.
INLINE Floats byte_of(Bits words, int j) { return __builtin_convertvector(Ints(words << (24 - 8 * j)), Floats); }
constexpr float BYTE_UNIT = 1.f / (1 << 24);

// Writes one head's numbers as `words` words, and gives their scale. Values are read by `byte_of`, which masks nothing,
// so each of their bytes makes up for those below it.
template <bool IS_VALUE>
INLINE float narrow_head(const float* x, int words, float* out) {
  const float largest = largest_magnitude(x, 4 * words), factor = largest > 1e-30f ? 127 / largest : 0;
  across(words, [&](auto at) {
    Bits word{};
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++) {
      const Floats below = IS_VALUE && j > 0 ? byte_of(word, j) * BYTE_UNIT : Floats{};
      word |= (Bits(at.load(x + j * words) * factor - below + ROUNDER) & 0xff) << 8 * j;
    }
    at.store(out, Floats(word));
  });
  return largest / 127;
}

inline void scatter_narrow(Team* team, Arguments in) {
  const Matrix out = in.matrix();
  const Indices rows = in.indices();
  const int heads = in.integer();
  const Matrix keys = in.matrix(), values = in.matrix();
  const int key_words = keys.columns / heads / 4, value_words = values.columns / heads / 4;
  for_each_row(team, keys.rows, 2 * (keys.columns + values.columns), [=](int row) {
    float *const key = out[*rows[row]], *const value = key + heads * key_words, *const scales = value + heads * value_words;
    for (int h = 0; h < heads; h++) scales[h] = narrow_head<false>(keys[row] + 4 * h * key_words, key_words, key + h * key_words);
    for (int h = 0; h < heads; h++)
      scales[heads + h] = narrow_head<true>(values[row] + 4 * h * value_words, value_words, value + h * value_words);
  });
}

// The query is rounded to 8 bits too. The keys and values that it is given are views of their words.
inline void attend_narrow(Team* team, Arguments in) {
  const CacheAttention shared = CacheAttention::read(in);
  shared.for_each_query(team, [&](int row, Range heads, Scratch& scratch) {
    const CacheAttention a = shared;
    const int key_words = a.keys.columns / a.heads, value_words = a.values.columns / a.heads;
    KeyList list = a.list_of(row, a.keys.columns + a.values.columns + 2 * a.heads, scratch);
    list.fetcher.pace(heads.size() * divide_up(value_words, LANES) * list.length);
    const Matrix biases = a.biases_of(list, heads);
    // One table holds both kinds of scale, if one vector can.
    const bool is_one_table = a.heads + heads.size() <= LANES;
    const auto scales_from = [&](int first) { return [&, first](int t) { return list.values[t] + a.values.columns + first; }; };
    const Matrix key_scales = list.transposed(heads.size() + (is_one_table ? a.heads : 0), scales_from(heads.begin));
    const float* const value_scales =
        is_one_table ? key_scales[a.heads] : list.transposed(heads.size(), scales_from(a.heads + heads.begin)).data;
    float *const weights = scratch.work, *const query = scratch.strip;

    for (int head = heads.begin, n = 0; head < heads.end; head++, n++) {
      const float scale = a.scale * narrow_head<false>(a.queries[row] + 4 * head * key_words, key_words, query);
      Ints zeros[PLANES], at_zero{};
      for (int plane = 0; plane < PLANES; plane++) zeros[plane] = plane_of(Ints{}, plane);
      across(key_words, [&](auto at) { at_zero = add_quad_products(at_zero, zeros, Ints(at.load(query))); });
      for (int t = 0; t < list.length; t += LANES) {
        Ints sums[LANES];
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) sums[i] = -at_zero;
        across(key_words, [&](auto at) {
          const Ints asked = Ints(at.load(query));
#pragma GCC unroll 16
          for (int i = 0; i < LANES; i++) {
            Ints key[PLANES];
            for (int plane = 0; plane < PLANES; plane++) key[plane] = plane_of(Ints(at.load(list.keys[t + i] + head * key_words)), plane);
            sums[i] = add_quad_products(sums[i], key, asked);
          }
        });
        const Floats scores = __builtin_convertvector(sums_of_each(sums), Floats) * (scale * load(key_scales[n] + t));
        store(weights + t, biases ? scores + load(biases[n] + t) : scores);
      }

      const float share = BYTE_UNIT / exponentiate(weights, list.length, largest_of(weights, list.length));
      for (int t = 0; t < list.length; t += LANES) store(weights + t, load(weights + t) * load(value_scales + n * list.padded + t));
      across(value_words, [&](auto at) {
        Floats sums[4] = {};
        for (int t = 0; t < list.length; t++) {
          const Bits words = Bits(at.load(list.values[t] + head * value_words));
#pragma GCC unroll 4
          for (int j = 0; j < 4; j++) sums[j] = multiply_add(splat(weights[t]), byte_of(words, j), sums[j]);
          list.fetcher.tick();
        }
#pragma GCC unroll 4
        for (int j = 0; j < 4; j++) at.store(a.out[row] + (4 * head + j) * value_words, sums[j] * share);
      });
    }
  });
}
