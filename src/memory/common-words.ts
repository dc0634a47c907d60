/** The places of a longest run of words that two lists have in the same order. */
export function commonWords(a: readonly string[], b: readonly string[]): [inA: number, inB: number][] {
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      lengths[i][j] = a[i] === b[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  const common: [number, number][] = [];
  for (let [i, j] = [0, 0]; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) common.push([i++, j++]);
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return common;
}

/** The indices of the words that differ between two places that the lists share. `next` is the second place. */
export function differences(
  a: readonly string[],
  b: readonly string[],
): { from: number[]; to: number[]; next: number[] }[] {
  const between = (first: number, end: number): number[] =>
    Array.from({ length: end - first - 1 }, (_, i) => first + 1 + i);
  const shared = [[-1, -1], ...commonWords(a, b), [a.length, b.length]];
  return shared
    .slice(1)
    .map(([i, j], k) => ({ from: between(shared[k][0], i), to: between(shared[k][1], j), next: [i, j] }))
    .filter(({ from, to }) => from.length + to.length > 0);
}
