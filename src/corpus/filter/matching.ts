/**
 * Tells translations from sentences that merely stand side by side. The bar is not fixed: pairs that are known to be
 * false, each source with the next pair's target, show how many of the corpus's own are, and how those score.
 */
import { giveWay } from "../../base/pacing.ts";
import { SHORTEST_COMPARED } from "../rules.ts";
import { Lexicon } from "./lexicon.ts";
import { crossed, type WordPair } from "./words.ts";

const MOST_TRIED_PAIRS = 6000;
/**
 * Even among false pairs, a lexicon finds a little in those that it was learned from. So some are kept from it, and of
 * those, this share must score above their false counterparts, or it has learned nothing.
 */
const LEAST_WINS = 0.7;
const UNSEEN_PAIRS = { share: 0.1, fewest: 30, most: 300 };
/** Nor has it, if more than this share of the pairs look false. */
const MOST_FALSE_SHARE = 0.75;

const median = (numbers: number[]): number => Float64Array.from(numbers).sort()[numbers.length >> 1];

const lopsidedness = ({ lengths }: WordPair): number =>
  Math.max(...lengths) / Math.max(SHORTEST_COMPARED, Math.min(...lengths));

/** A pair's misfit in length is taken to follow Laplace's distribution, which is narrower for true pairs. */
function lengthEvidence(pairs: readonly WordPair[], falsePairs: readonly WordPair[]): (pair: WordPair) => number {
  const ratio = Math.sqrt(median(pairs.map(({ lengths: [source, target] }) => target / source)));
  const misfit = ({ lengths: [source, target] }: WordPair): number =>
    Math.abs(target / ratio - source * ratio) / Math.sqrt(source + target);
  const [narrow, wide] = [pairs, falsePairs].map((all) => 0.1 + median(all.map(misfit)) / Math.LN2);
  return (pair) => (narrow < wide ? Math.log(wide / narrow) - misfit(pair) * (1 / narrow - 1 / wide) : 0);
}

/** Both are sorted. Next to no true pair scores as low as most false ones do. */
function falseShareOf(scores: Float64Array, falseScores: Float64Array): number {
  const estimate = (share: number): number => {
    const bar = falseScores[Math.floor(share * falseScores.length)];
    const below = scores.findLastIndex((score) => score < bar) + 1;
    // A handful may be free translations, which a small corpus can ill spare.
    return Math.max(0, below - Math.sqrt(below) - 1) / scores.length / share;
  };
  return Math.min(1, 1.5 * estimate(0.25), estimate(0.5));
}

/** The score up to which the false pairs outnumber the true ones most. */
function barFor(scores: Float64Array, falseScores: Float64Array, falseShare: number): number {
  let [bar, mostGain, below] = [-Infinity, 0, 0];
  for (const [i, score] of scores.entries()) {
    while (below < falseScores.length && falseScores[below] <= score) below++;
    const caught = Math.min(i + 1, (falseShare * scores.length * below) / falseScores.length);
    const gain = caught - (i + 1 - caught);
    if (gain > mostGain) [bar, mostGain] = [score, gain];
  }
  return bar;
}

/** From at least 50 pairs, in the corpus's order. Undefined if true pairs cannot be told from false ones. */
export async function learnMismatch(
  pairs: readonly WordPair[],
  signal?: AbortSignal,
): Promise<((pair: WordPair) => boolean) | undefined> {
  const spread = (count: number): number[] =>
    Array.from({ length: count }, (_, i) => Math.floor((i * (pairs.length - 1)) / count));
  const { share, fewest, most } = UNSEEN_PAIRS;
  const unseen = new Set(spread(Math.min(most, Math.max(fewest, share * pairs.length))));
  const lexicon = await Lexicon.learn(
    pairs.filter((_, i) => !unseen.has(i)),
    signal,
  );
  const places = spread(Math.min(MOST_TRIED_PAIRS, pairs.length - 1));
  const [ownPairs, neighbours] = [0, 1].map((lines) => places.map((i) => crossed(pairs[i], pairs[i + lines])));
  // Cleaning has already dropped the corpus's most lopsided false pairs.
  const mostLopsided = Math.max(2, ...ownPairs.map(lopsidedness));
  const falsePairs = neighbours.filter((pair) => lopsidedness(pair) <= mostLopsided);
  if (falsePairs.length === 0) return undefined;
  const byLength = lengthEvidence(ownPairs, falsePairs);
  const scoreOf = (pair: WordPair): number => lexicon.evidenceFor(pair) + byLength(pair);
  const farFrom = (i: number): WordPair => pairs[(i + (pairs.length >> 1)) % pairs.length];
  const wins = [...unseen].filter((i) => scoreOf(pairs[i]) > scoreOf(crossed(pairs[i], farFrom(i))));
  if (wins.length < LEAST_WINS * unseen.size) return undefined;
  const scores = Float64Array.from(ownPairs, scoreOf).sort();
  await giveWay(signal);
  const falseScores = Float64Array.from(falsePairs, scoreOf).sort();
  const falseShare = falseShareOf(scores, falseScores);
  if (falseShare > MOST_FALSE_SHARE) return undefined;
  const bar = barFor(scores, falseScores, falseShare);
  return (pair) => bar > -Infinity && scoreOf(pair) <= bar;
}
