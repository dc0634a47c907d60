/** Pairs the items of two sequences in order, as a source's paragraphs and its translation's. */

export type Pair = readonly [source: number, target: number];

/** How far from the straight way between two sure pairs another is looked for. It keeps the time linear. */
const BAND = 60;

/** The most pairs that are in order on both sides. They come in the order of their sources. */
export function longestInOrder(pairs: readonly Pair[]): Pair[] {
  const ends: number[] = [];
  const previous = pairs.map(([, target], i) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (pairs[ends[middle]][1] < target) low = middle + 1;
      else high = middle;
    }
    ends[low] = i;
    return ends[low - 1];
  });
  const chain: Pair[] = [];
  for (let i = ends.at(-1); i !== undefined; i = previous[i]) chain.push(pairs[i]);
  return chain.reverse();
}

/** A chain of pairs from its last one backwards, with the sum of their scores. */
interface Chain {
  readonly score: number;
  readonly pair?: Pair;
  readonly before?: Chain;
}

function between(from: Pair, to: Pair, scoreOf: (source: number, target: number) => number): Pair[] {
  const [sources, targets] = [to[0] - from[0] - 1, to[1] - from[1] - 1];
  const reach = BAND + Math.min(10 * BAND, Math.abs(sources - targets));
  // best[j] is the best chain among the sources so far and the first j targets.
  const best: Chain[] = [{ score: 0 }];
  for (let i = 1; i <= sources; i++) {
    const middle = Math.round((i * targets) / sources);
    const [first, last] = [Math.max(1, middle - reach), Math.min(targets, middle + reach)];
    while (best.length <= last) best.push(best[best.length - 1]);
    let diagonal = best[first - 1];
    for (let j = first; j <= last; j++) {
      const score = scoreOf(from[0] + i, from[1] + j);
      const skipping = best[j - 1].score > best[j].score ? best[j - 1] : best[j];
      const isBetter = score > 0 && diagonal.score + score > skipping.score;
      const chain = isBetter
        ? { score: diagonal.score + score, pair: [from[0] + i, from[1] + j] as const, before: diagonal }
        : skipping;
      [diagonal, best[j]] = [best[j], chain];
    }
  }
  const pairs: Pair[] = [];
  for (let chain = best.at(-1); chain?.pair; chain = chain.before) pairs.push(chain.pair);
  return pairs.reverse();
}

/** The `sure` pairs, and between them those whose scores add up to the most. A score of 0 forbids a pair. */
export function align(
  counts: Pair,
  sure: readonly Pair[],
  scoreOf: (source: number, target: number) => number,
): Pair[] {
  const fences: Pair[] = [[-1, -1], ...sure, counts];
  return fences.slice(1).flatMap((to, i) => [...between(fences[i], to, scoreOf), ...(to === counts ? [] : [to])]);
}
