/** The likeliest next tokens of each row, best first. Both are [rows, count]; an empty place holds -Infinity. */
export interface Candidates {
  readonly tokens: ArrayLike<number>;
  readonly logProbabilities: ArrayLike<number>;
}

/** All that the search knows of a model. A row is one unfinished hypothesis. */
export interface Stepper {
  readonly startToken: number;
  /**
   * Row r is row `parents[r]` of the step before, followed by `tokens[r]`.
   * In the first step the parents are the sentences' numbers.
   */
  step(tokens: Int32Array, parents: Int32Array, count: number): Candidates;
}
