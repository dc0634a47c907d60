/**
 * All that the search knows of a model: the likeliest next tokens of each hypothesis, best first. Both are
 * [rows, count], and an empty place holds -Infinity.
 */
export interface Candidates {
  readonly tokens: ArrayLike<number>;
  readonly logProbabilities: ArrayLike<number>;
  /** A new list of a row's log-probability for every token. Only where the logits were stored, until the next step. */
  readonly all?: (row: number) => Float64Array;
}
