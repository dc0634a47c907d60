/**
 * All that the search knows of a model: the likeliest next tokens of each hypothesis, best first. Both are
 * [rows, count], and an empty place holds -Infinity.
 */
export interface Candidates {
  readonly tokens: ArrayLike<number>;
  readonly logProbabilities: ArrayLike<number>;
}
