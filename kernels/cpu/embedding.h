// Looking up tokens and positions, and the gradient of that.
#pragma once

struct Embedding {
  Indices tokens, positions;
  float scale;
  Dropout dropout;

  static Embedding read(Arguments& in) { return {in.indices(), in.indices(), in.real(), in.dropout()}; }
};

inline void embed(Team* team, Arguments in) {
  const Embedding e = Embedding::read(in);
  const Matrix table = in.matrix(), position_table = in.matrix(), out = in.matrix();
  for_each_row(team, out.rows, out.columns, [&](int row) {
    const int token = *e.tokens[row];
    const float* const position = position_table ? position_table[*e.positions[row]] : nullptr;
    const unsigned seed = e.dropout.seed_of(unsigned(row));
    across(out.columns, [&](auto at) {
      const Floats word = token < 0 ? Floats{} : e.scale * at.load(table[token]);
      at.store(out[row], (position ? word + at.load(position) : word) * e.dropout.factors(seed, at.first));
    });
  });
}

inline void embed_backward(Team* team, Arguments in) {
  const Embedding e = Embedding::read(in);
  const Matrix out_gradient = in.matrix(), table_gradient = in.matrix(), position_gradient = in.matrix();
  // A token occurs in many rows, so threads share out the columns and never add to the same number.
  const int tasks = team_size(team);
  in_parallel(team, tasks, [&](int index, Scratch&) {
    const Range columns = share_of(out_gradient.columns, 16, tasks, index);
    for (int row = 0; row < out_gradient.rows; row++) {
      const int token = *e.tokens[row], position = *e.positions[row];
      const unsigned seed = e.dropout.seed_of(unsigned(row));
      across(columns.size(), [&](auto at) {
        at.first += columns.begin;
        const Floats gradient = at.load(out_gradient[row]) * e.dropout.factors(seed, at.first);
        if (token >= 0) at.add_to(table_gradient[token], e.scale * gradient);
        if (position_gradient) at.add_to(position_gradient[position], gradient);
      });
    }
  });
}
