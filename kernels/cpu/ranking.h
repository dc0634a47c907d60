// The likeliest tokens of a row of logits, which may come a stretch at a time.
#pragma once

// A view of floats_for(count) floats: the softmax's running sums, and the best tokens so far with their logits.
struct Ranking {
  typedef int Token __attribute__((may_alias));
  float* data;
  int count;

  static int floats_for(int count) { return LANES + 1 + 2 * count; }
  float* totals() const { return data; }  // a vector whose lanes add up to the sum of e^(logit - largest)
  float& largest() const { return data[LANES]; }
  float* scores() const { return data + LANES + 1; }
  Token* tokens() const { return reinterpret_cast<Token*>(scores() + count); }

  // Only logits above the floor will be ranked.
  void clear(float floor = -INFINITE) const {
    store(totals(), Floats{});
    largest() = -3e38f;  // finite, so that a stretch of -Infinity gives no NaN
    for (int i = 0; i < count; i++) tokens()[i] = -1, scores()[i] = floor;
  }

  // Tokens come in rising order, so the lower id wins a tie.
  INLINE void offer(int token, float score) const {
    float* const best = scores();
    if (!(score > best[count - 1])) return;
    int place = count - 1;
    for (; place > 0 && score > best[place - 1]; place--) tokens()[place] = tokens()[place - 1], best[place] = best[place - 1];
    tokens()[place] = token, best[place] = score;
  }

  // Makes `candidate` the largest if it is larger.
  INLINE void raise(float candidate) const {
    if (!(candidate > largest())) return;
    store(totals(), load(totals()) * exponential(splat(largest() - candidate)));
    largest() = candidate;
  }

  // x[i] is the logit of token_at(i).
  template <class TokenAt>
  INLINE void absorb(const float* x, int width, const float* bans, TokenAt token_at) const {
    const float highest = largest_of(x, width);
    if (highest > scores()[count - 1]) {
      across(width, [&](auto at) {
        if (!any(at.padded(at.load(x), -INFINITE) > scores()[count - 1])) return;  // true of nearly every vector
        for (int i = at.first; i < at.first + at.count; i++) offer(token_at(i), x[i] + bans[token_at(i)]);
      });
    }
    raise(highest);
    store(totals(), load(totals()) + exponentials_of(x, width, largest()));
  }

  void absorb(Ranking later) const {
    for (int i = 0; i < count; i++) offer(later.tokens()[i], later.scores()[i]);
    raise(later.largest());
    later.raise(largest());
    store(totals(), load(totals()) + load(later.totals()));
  }

  // Goes on from what `report` gave for some other tokens, which it knew by their places in `ids`.
  void resume(const int* ids, const int* best, const float* log_probabilities, float log_sum) const {
    totals()[0] = 1, largest() = log_sum;
    for (int i = 0; i < count && best[i] >= 0; i++) tokens()[i] = ids[best[i]], scores()[i] = log_probabilities[i] + log_sum;
  }

  // Returns the logarithm of the sum of e^logit.
  float report(int* best, float* log_probabilities) const {
    const float log_total = logarithm(sum_of_lanes(load(totals())));
    for (int i = 0; i < count; i++) {
      const float log_probability = scores()[i] - largest() - log_total;
      best[i] = log_probability > -INFINITE ? tokens()[i] : -1;
      log_probabilities[i] = log_probability > -INFINITE ? log_probability : -INFINITE;
    }
    return largest() + log_total;
  }
};

inline void top_tokens(Team* team, Arguments in) {
  const Matrix logits = in.matrix(), bans = in.matrix();
  const Indices tokens = in.indices();
  const Matrix log_probabilities = in.matrix();
  in_parallel(team, logits.rows, [=](int row, Scratch& scratch) {
    const Ranking ranking{scratch.work, tokens.columns};
    ranking.clear();
    ranking.absorb(logits[row], logits.columns, bans.data, [](int i) { return i; });
    ranking.report(tokens[row], log_probabilities[row]);
  });
}
