/**
 * How likely each target token is to be needed for each source token. Any text leaves most translations of a rare word
 * unseen, so what was counted is filled out with what the model's embeddings know. The weights were tuned on
 * newstest2013 with t5-small, and the result changes little when any of them is halved or doubled.
 */
import type { Backend } from "../../backends/backend.ts";
import type { SubwordPair, Subwords } from "../../subwords/subwords.ts";
import type { Alignment } from "./alignment.ts";
import { type Directions, nearestNeighbours, type Weighted } from "./neighbours.ts";
import type { ShortlistOptions } from "./options.ts";

/** A token's own counts have half their weight once it has occurred this often. */
const HALF_TRUSTED = 15;
/** The guesses weigh less as this power of its count. */
const GUESS_DECAY = 0.25;
/** Of the target tokens that are like it, beside 1 for the translations of the source tokens that are like it. */
const LIKENESS_WEIGHT = 4;
/** Of each target token's chance to turn up unannounced, which grows as this power of its versatility. */
const CHANCE = { weight: 1.2e-4, power: 0.7 };
/** A versatile token gains by this power, since it is the likelier to be wanted again. */
const VERSATILITY_POWER = 0.45;
/** A neighbour lends only translations that it has at least this often. */
const LEAST_LENT = 0.004;
/** The search for neighbours takes the square of this. The tokens of the text come first. */
const MOST_COMPARED = 40_000;

export interface Prospects {
  /** By target token: its score in any sentence. */
  readonly anywhere: Float64Array;
  /** Tells of each target token that scores higher in a sentence with this source token. */
  forEach(source: number, take: (target: number, score: number) => void): void;
}

/** By source token: how many of each target token it brings on average. */
function ratesOf({ columns, sourceCounts }: Alignment): Weighted[] {
  const sizes = new Int32Array(sourceCounts.length);
  for (const { sources } of columns) for (const source of sources) sizes[source]++;
  const rows = Array.from(sizes, (size) => ({ tokens: new Int32Array(size), weights: new Float32Array(size) }));
  for (const [target, { sources, counts }] of columns.entries()) {
    for (let i = 0; i < sources.length; i++) {
      const [row, place] = [rows[sources[i]], --sizes[sources[i]]];
      row.tokens[place] = target;
      row.weights[place] = counts[i] / sourceCounts[sources[i]];
    }
  }
  return rows;
}

function lentBy({ tokens, weights }: Weighted): Weighted {
  const isLent = (_: number, i: number): boolean => weights[i] >= LEAST_LENT;
  return { tokens: tokens.filter(isLent), weights: weights.filter(isLent) };
}

/** How many source tokens each target token goes with, relative to the mean: Kneser and Ney's count. None is 0. */
function versatilityOf({ columns }: Alignment): Float64Array {
  const partners = Float64Array.from(columns, ({ counts }) => counts.reduce((sum, n) => sum + Math.min(n, 1), 0));
  const mean = partners.reduce((sum, count) => sum + count) / partners.length || 1;
  return partners.map((count) => count / mean + 0.01);
}

function worthComparing(subwords: Subwords, counts: Float64Array): number[] {
  const ranks = Array.from(counts, (_, token) => subwords.rank(token));
  return [...counts.keys()].sort((a, b) => counts[b] - counts[a] || ranks[a] - ranks[b]).slice(0, MOST_COMPARED);
}

/** The target's pieces for a source piece's letters, with or without a space and capitals, as a copied name needs. */
function spellingsIn({ source, target }: SubwordPair): (token: number) => number[] {
  const lettersOf = (piece: string): string => piece.replace(/^▁(?=.)/, "").toLowerCase();
  const byLetters = new Map<string, number[]>();
  for (let token = 0; token < target.size; token++) {
    const letters = lettersOf(target.piece(token));
    if (byLetters.get(letters)?.push(token) === undefined) byLetters.set(letters, [token]);
  }
  return (token) => {
    const piece = source.piece(token);
    const same = byLetters.get(lettersOf(piece))?.slice(0, MOST_SPELLINGS);
    return same ?? target.encode(source.decode([token]));
  };
}
/** Ids that pad a vocabulary are all spelt alike. */
const MOST_SPELLINGS = 8;

export async function prospectsOf(
  alignment: Alignment,
  subwords: SubwordPair,
  directions: { readonly source: Directions; readonly target: Directions },
  backend: Backend,
  { signal, onProgress }: Pick<ShortlistOptions, "signal" | "onProgress">,
): Promise<Prospects> {
  const { sourceCounts, targetCounts } = alignment;
  const sources = worthComparing(subwords.source, sourceCounts);
  const targets = worthComparing(subwords.target, targetCounts);
  const twins = twinsIn(subwords);
  const twinned = sources.flatMap((token) => twins[token] ?? []);
  let done = 0;
  const onDone = (count: number): void => {
    done += count;
    onProgress?.({ stage: "comparing", done, total: sources.length + twinned.length });
  };
  const likeSources = await nearestNeighbours(
    backend,
    directions.source,
    {
      ...{ of: sources, among: sources.filter((token) => sourceCounts[token] > 0), count: 50, sharpness: 8 },
      bonus: (token) => 0.2 * Math.log(Math.min(sourceCounts[token], 100)),
    },
    { signal, onDone },
  );
  const likeTargets = await nearestNeighbours(
    backend,
    directions.target,
    {
      ...{ of: twinned, among: targets, count: 250, sharpness: 10 },
      bonus: (token) => 0.3 * Math.log(targetCounts[token] + 0.3),
    },
    { signal, onDone },
  );

  const [rates, spellingsOf, versatility] = [ratesOf(alignment), spellingsIn(subwords), versatilityOf(alignment)];
  const lent = rates.map(lentBy);
  const gains = versatility.map((each) => each ** VERSATILITY_POWER);
  const anywhere = versatility.map((each, token) => CHANCE.weight * each ** CHANCE.power * gains[token]);
  const sums = new Float64Array(targetCounts.length);
  return {
    anywhere,
    forEach(source, take) {
      const touched: number[] = [];
      function add({ tokens, weights }: Weighted = NONE, scale: number): void {
        for (let i = 0; i < tokens.length && scale > 0; i++) {
          if (sums[tokens[i]] === 0) touched.push(tokens[i]);
          sums[tokens[i]] += scale * weights[i];
        }
      }
      const count = sourceCounts[source];
      const guess = (count + 1) ** -GUESS_DECAY;
      const spellings = Int32Array.from(spellingsOf(source));
      add({ tokens: spellings, weights: new Float32Array(spellings.length).fill(1) }, 1);
      add(rates[source], count / (count + HALF_TRUSTED));
      add(likeTargets[twins[source] ?? -1], LIKENESS_WEIGHT * guess);
      const { tokens, weights } = likeSources[source] ?? NONE;
      for (let i = 0; i < tokens.length; i++) add(lent[tokens[i]], guess * weights[i]);
      for (const target of touched) {
        take(target, anywhere[target] + sums[target] * gains[target]);
        sums[target] = 0;
      }
    },
  };
}

const NONE: Weighted = { tokens: new Int32Array(), weights: new Float32Array() };

/** By source token: the target token that is the same piece. */
function twinsIn({ source, target }: SubwordPair): (number | undefined)[] {
  const ids = new Map(Array.from({ length: target.size }, (_, token) => [target.piece(token), token]));
  return Array.from({ length: source.size }, (_, token) => ids.get(source.piece(token)));
}
