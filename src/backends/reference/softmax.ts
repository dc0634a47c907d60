/**
 * log(sum(exp(x))), so that softmax(x)[i] = exp(x[i] - logSumExp(x)).
 * Taking the largest out first keeps exp from overflowing.
 */
export function logSumExp(x: Float64Array): number {
  let largest = -Infinity;
  for (const value of x) largest = Math.max(largest, value);
  let sum = 0;
  for (const value of x) sum += Math.exp(value - largest);
  return largest + Math.log(sum);
}
