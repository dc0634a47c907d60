// The output layer for a shortlist. Each sentence has tokens of its own, so their weights are read row by row. Those
// that all sentences have are packed apart, since one product for all rows costs a fraction of that.
#pragma once

inline void pick_outputs(Team* team, Arguments in) {
  const Packed w = Packed::read(in), picked = Packed::read(in);
  const int* const tokens = in.indices().data;
  for_each_row(team, picked.padded_outputs(), w.words(), [=](int output) {
    const int token = tokens[lesser(output, picked.outputs - 1)];
    const auto copy = [](const float* from, float* to) { *reinterpret_cast<Word*>(to) = *reinterpret_cast<const Word*>(from); };
    for (int at = 0; at < w.words() * TILE_COLUMNS; at += TILE_COLUMNS) copy(w.start_of(token) + at, picked.start_of(output) + at);
    if (!w.int8) return;
    copy(w.scales() + token, picked.scales() + output);
    copy(w.sums_at_zero() + token, picked.sums_at_zero() + output);
  });
}

// Each output's words lie together, in whole vectors. An int8 matrix then has each output's scale and its sum at zero.
struct RowWeights {
  Packed shape;

  int stride() const { return round_up(shape.words(), LANES); }
  float* operator[](int output) const { return shape.data + Offset(output) * stride(); }
  float& scale(int output) const { return (*this)[shape.outputs][2 * output]; }
  Word& sum_at_zero(int output) const { return reinterpret_cast<Word*>((*this)[shape.outputs])[2 * output + 1]; }
};

inline void unpack_rows(Team* team, Arguments in) {
  const Packed w = Packed::read(in);
  const RowWeights rows{{in.address(), w.outputs, w.inputs, w.int8}};
  for_each_row(team, w.outputs, w.words(), [=](int output) {
    const Word* const from = reinterpret_cast<const Word*>(w.start_of(output));
    Word* const to = reinterpret_cast<Word*>(rows[output]);
    const int words = w.words(), flip = w.int8 ? WEIGHT_FLIP : 0;
    for (int word = 0; word < rows.stride(); word++) to[word] = word < words ? from[word * TILE_COLUMNS] ^ flip : 0;
    if (!w.int8) return;
    rows.scale(output) = w.scales()[output];
    rows.sum_at_zero(output) = reinterpret_cast<const Word*>(w.sums_at_zero())[output];
  });
}

// A vector's worth of tokens. Their weights stay in the level-1 cache while each row of the sentence meets them.
struct TokenVector {
  const float* weights[LANES];
  Floats scales, offsets;
  Ints sums_at_zero;

  // The last token is repeated to fill it.
  INLINE TokenVector(const RowWeights& w, const float* bias, const int* tokens, int count) {
    for (int i = 0; i < LANES; i++) {
      const int token = tokens[lesser(i, count - 1)];
      weights[i] = w[token];
      offsets[i] = bias ? bias[token] : 0;
      scales[i] = w.shape.int8 ? w.scale(token) : 1;
      sums_at_zero[i] = w.shape.int8 ? w.sum_at_zero(token) : 0;
    }
  }

  INLINE Floats logits(const float* x, int width) const {
    Floats sums[LANES] = {};
    across(width, [&](auto at) {
      const Floats inputs = at.load(x);
#pragma GCC unroll 16
      for (int i = 0; i < LANES; i++) sums[i] = multiply_add(inputs, load(weights[i] + at.first), sums[i]);
    });
    return sums_of_each(sums) + offsets;
  }

  INLINE Floats logits(QuantizedRows rows, int row, const TokenVector& upcoming) const {
    Ints sums[LANES] = {};
    for (int word = 0; word < rows.words; word += LANES) {
      Ints inputs[PLANES];
      for (int plane = 0; plane < PLANES; plane++) inputs[plane] = Ints(load(rows[row] + plane * rows.words + word));
#pragma GCC unroll 16
      for (int i = 0; i < LANES; i++) {
        sums[i] = add_quad_products(sums[i], inputs, Ints(load(weights[i] + word)));
        if constexpr (LANES >= 8) __builtin_prefetch(upcoming.weights[i] + word);
      }
    }
    return __builtin_convertvector(sums_of_each(sums) - sums_at_zero, Floats) * (scales * rows.scale(row)) + offsets;
  }
};

// With `common` tokens, the outputs and `log_sums` come in with what top_tokens_packed found among those.
inline void top_listed(Team* team, Arguments in) {
  constexpr int MOST_ROWS = 8, STRETCH = 256;
  const Matrix x = in.matrix();
  const RowWeights w{Packed::read(in)};
  const float *const bias = in.matrix().data, *const bans = in.matrix().data;
  const Indices best = in.indices();
  const Matrix log_probabilities = in.matrix();
  const double* const table = reinterpret_cast<const double*>(in.address());
  const int lists = in.integer();
  const int* const common = in.indices().data;
  const Matrix log_sums = in.matrix();

  in_parallel(team, lists, [=](int index, Scratch& scratch) {
    Arguments entry{table + 4 * index};
    const int* const tokens = reinterpret_cast<const int*>(entry.address());
    const int count = entry.integer(), first_row = entry.integer(), end_row = first_row + entry.integer();
    const QuantizedRows quantized(scratch.work, x.columns);
    const auto ranking = [&](int i) {
      return Ranking{scratch.work + WORK_FLOATS / 2 + i * Ranking::floats_for(best.columns), best.columns};
    };
    for (int row = first_row; row < end_row; row += MOST_ROWS) {
      const Matrix logits{scratch.block, lesser(MOST_ROWS, end_row - row), STRETCH, STRETCH};
      for (int i = 0; i < logits.rows; i++) {
        ranking(i).clear();
        if (common) ranking(i).resume(common, best[row + i], log_probabilities[row + i], *log_sums[row + i]);
        if (w.shape.int8) quantize_row(x[row + i], x.columns, quantized, i);
      }
      TokenVector upcoming(w, bias, tokens, count);
      for (int first = 0; first < count; first += STRETCH) {
        const int width = lesser(STRETCH, count - first);
        for (int column = 0; column < width; column += LANES) {
          const TokenVector these = upcoming;
          const int next = first + column + LANES;
          if (next < count) upcoming = TokenVector(w, bias, tokens + next, count - next);
          for (int i = 0; i < logits.rows; i++)
            store(logits[i] + column, w.shape.int8 ? these.logits(quantized, i, upcoming) : these.logits(x[row + i], x.columns));
        }
        for (int i = 0; i < logits.rows; i++) ranking(i).absorb(logits[i], width, bans, [&](int t) { return tokens[first + t]; });
      }
      for (int i = 0; i < logits.rows; i++) ranking(i).report(best[row + i], log_probabilities[row + i]);
    }
  });
}
