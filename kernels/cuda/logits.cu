// The two kernels over the vocabulary. A block has one row.
#include "reduce.cuh"

// Calls visit(column, pack) for this thread's packs of a row.
template <class Visit>
DEVICE void along_row(const Real* x, int width, Visit visit) {
  UNROLL_BY_4 for (int column = thread_number() * PACK; column < width; column += thread_count() * PACK)
    visit(column, load(x + column));
}

struct CrossEntropy {
  Matrix logits;
  Indices targets;
  Floats losses;
  float smoothing;
  int with_gradient;
  Varying<float> gradient_scale;
};

KERNEL(cross_entropy, 1024, CrossEntropy, a) {
  const int row = block_number(), vocabulary = a.logits.columns, target = *a.targets[row];
  Real* const x = a.logits[row];
  if (target < 0) {
    if (thread_number() == 0) a.losses[row][0] = a.losses[row][1] = 0;
    if (a.with_gradient) along_row(x, vocabulary, [&](int column, const Pack&) { store(x + column, Pack{}); });
    return;
  }
  const float target_logit = widened(x[target]);  // before the barriers, after which the row is overwritten
  Denominator softmax;
  float sum = 0;
  along_row(x, vocabulary, [&](int, const Pack& logits) {
    softmax.add(logits.at);
    EACH(i) sum += logits.at[i];
  });
  softmax.join_block();
  sum = over_block(sum, Sum{}, 0.f);
  if (thread_number() == 0) {
    const float target_gap = softmax.largest - target_logit, average_gap = softmax.largest - sum / vocabulary;
    a.losses[row][0] = logf(softmax.total) + (1 - a.smoothing) * target_gap + a.smoothing * average_gap;
    a.losses[row][1] = logf(softmax.total) + target_gap;
  }
  if (!a.with_gradient) return;

  const float share = 1 / softmax.total, spread = a.smoothing / vocabulary, scale = a.gradient_scale.get();
  along_row(x, vocabulary, [&](int column, Pack logits) {
    EACH(i) {
      const float wanted = column + i == target ? 1 - a.smoothing + spread : spread;
      logits.at[i] = scale * (exponential(logits.at[i] - softmax.largest) * share - wanted);
    }
    store(x + column, logits);
  });
}

struct TopTokens {
  Matrix logits, bans;
  Indices tokens;
  Floats log_probabilities;
};

constexpr int NO_TOKEN = 0x7fffffff;

struct Choice {
  float score;
  int token;
};

// Every thread keeps its own best token. In each round the block takes the best of those, and only the thread that
// gave it looks for another.
KERNEL(top_tokens, 1024, TopTokens, a) {
  const int row = block_number(), vocabulary = a.logits.columns;
  const Real* const x = a.logits[row];
  Choice mine{-INFINITE, NO_TOKEN}, taken{INFINITE, -1};
  const auto consider = [&](int column, const Pack& logits) {
    const Pack bans = load(a.bans.data + column);
    EACH(i) {
      const float score = logits.at[i] + bans.at[i];
      const bool is_left = score < taken.score || (score == taken.score && column + i > taken.token);
      if (is_left && score > mine.score) mine = {score, column + i};
    }
  };
  Denominator softmax;
  along_row(x, vocabulary, [&](int column, const Pack& logits) {
    softmax.add(logits.at);
    consider(column, logits);
  });
  softmax.join_block();

  for (int place = 0; place < a.tokens.columns; place++) {
    taken.score = over_block(mine.score, Largest{}, -INFINITE);
    taken.token = over_block(mine.score == taken.score ? mine.token : NO_TOKEN, Least{}, NO_TOKEN);
    const float log_probability = taken.score - softmax.largest - logf(softmax.total);
    const bool found = log_probability > -INFINITE;
    if (thread_number() == 0) {
      a.tokens[row][place] = found ? taken.token : -1;
      a.log_probabilities[row][place] = found ? log_probability : -INFINITE;
    }
    if (found && mine.token == taken.token && place + 1 < a.tokens.columns) {
      mine = {-INFINITE, NO_TOKEN};
      along_row(x, vocabulary, consider);
    }
  }
}
