/** How often each n-gram occurs. A key is the tokens joined by spaces, which no token holds. */
export type NgramCounts = Map<string, number>;

/** The counts for n = 1 to `maxOrder`, at index n - 1. */
export function countNgrams(tokens: readonly string[], maxOrder: number): NgramCounts[] {
  const orders = Array.from({ length: maxOrder }, (): NgramCounts => new Map());
  for (let start = 0; start < tokens.length; start++) {
    let ngram = "";
    for (let i = 0; i < maxOrder && start + i < tokens.length; i++) {
      ngram = i === 0 ? tokens[start] : `${ngram} ${tokens[start + i]}`;
      orders[i].set(ngram, (orders[i].get(ngram) ?? 0) + 1);
    }
  }
  return orders;
}

/** How many n-grams a line of `length` tokens has. */
export function ngramTotal(length: number, n: number): number {
  return Math.max(0, length - n + 1);
}

/** The hypothesis's n-grams that are in a reference, each counted at most as often as any one reference has it. */
export function clippedMatches(hypothesis: NgramCounts, references: readonly NgramCounts[]): number {
  let matches = 0;
  for (const [ngram, count] of hypothesis) {
    let allowed = 0;
    for (const reference of references) allowed = Math.max(allowed, reference.get(ngram) ?? 0);
    matches += Math.min(count, allowed);
  }
  return matches;
}

/** Element by element. */
export function addCounts(a: readonly number[], b: readonly number[]): number[] {
  return a.map((count, i) => count + b[i]);
}
