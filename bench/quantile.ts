export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))];
}

/** Of an even number of values, the higher of the middle two. */
export const median = (values: readonly number[]): number => quantile(values, 0.5);
