/**
 * How often each source token accounts for each target token, by IBM model 1 with a pull towards the diagonal (Dyer et
 * al. 2013). A target token's posterior needs only its own column of the table, so no hash table is needed.
 */
import { giveWay } from "../../base/pacing.ts";

export type IdPair = readonly [source: readonly number[], target: readonly number[]];

/** For one target token: the source tokens that account for it, and how many times. */
export interface Column {
  readonly sources: Int32Array;
  readonly counts: Float32Array;
}

/** More rounds would sharpen the counts, and lose the rarer translations that a shortlist is there to keep. */
const ROUNDS = 2;
/** A link's weight is exp(-PULL * the distance between its relative places). */
const PULL = 3;
/** Lets a link that was dropped, or is new in this block, come back. */
const LEAST_PROBABILITY = 1e-5;
/** Links that make less than this share of a source token's count are dropped, which bounds the table. */
const LEAST_SHARE = 2e-4;
const TOKENS_IN_A_BLOCK = 5_000_000;

const EMPTY: Column = { sources: new Int32Array(), counts: new Float32Array() };

/** Where each target token occurs in a block: places `starts[t]` up to `starts[t + 1]` of the other two. */
interface Occurrences {
  readonly starts: Int32Array;
  readonly pairs: Int32Array;
  /** From 0 to 1. */
  readonly places: Float32Array;
}

function occurrencesIn(block: readonly IdPair[], size: number): Occurrences {
  const starts = new Int32Array(size + 1);
  for (const [, target] of block) for (const token of target) starts[token + 1]++;
  for (let token = 0; token < size; token++) starts[token + 1] += starts[token];
  const [next, pairs, places] = [starts.slice(), new Int32Array(starts[size]), new Float32Array(starts[size])];
  for (const [index, [, target]] of block.entries()) {
    for (const [place, token] of target.entries()) {
      pairs[next[token]] = index;
      places[next[token]++] = (place + 0.5) / target.length;
    }
  }
  return { starts, pairs, places };
}

const NEARNESS = Float32Array.from({ length: 65 }, (_, step) => Math.exp((-PULL * step) / 64));

/** It learns from one block of pairs after another, and keeps none of them. */
export class Alignment {
  /** By target token. */
  columns: readonly Column[];
  pairCount = 0;
  /** How often each token has occurred. */
  readonly sourceCounts: Float64Array;
  readonly targetCounts: Float64Array;
  /** By source token, for the column at hand. Both are all zero between columns. */
  private readonly probabilities: Float32Array;
  private readonly sums: Float64Array;

  private block: IdPair[] = [];
  private tokensWaiting = 0;

  constructor(
    sourceSize: number,
    targetSize: number,
    private readonly signal?: AbortSignal,
    private readonly tokensInABlock = TOKENS_IN_A_BLOCK,
  ) {
    this.columns = new Array(targetSize).fill(EMPTY);
    this.sourceCounts = new Float64Array(sourceSize);
    this.targetCounts = new Float64Array(targetSize);
    this.probabilities = new Float32Array(sourceSize);
    this.sums = new Float64Array(sourceSize);
  }

  async add(pair: IdPair): Promise<void> {
    const [source, target] = pair;
    for (const token of source) this.sourceCounts[token]++;
    for (const token of target) this.targetCounts[token]++;
    this.pairCount++;
    this.block.push(pair);
    this.tokensWaiting += source.length + target.length;
    if (this.tokensWaiting >= this.tokensInABlock) await this.finish();
  }

  /** Brings the columns up to date with the pairs that have been added. */
  async finish(): Promise<void> {
    const { block, signal } = this;
    [this.block, this.tokensWaiting] = [[], 0];
    const occurrences = occurrencesIn(block, this.columns.length);
    const columns = [...this.columns];
    for (let round = 0; round < ROUNDS; round++) {
      const totals = this.totalsOf(columns);
      for (let token = 0; token < columns.length; token++) {
        if (occurrences.starts[token] === occurrences.starts[token + 1]) continue;
        const { sources, counts } = columns[token];
        for (let i = 0; i < sources.length; i++) this.probabilities[sources[i]] = counts[i] / totals[sources[i]];
        columns[token] = this.recount(token, block, occurrences);
        for (const source of sources) this.probabilities[source] = 0;
        await giveWay(signal);
      }
    }
    this.columns = columns;
  }

  private totalsOf(columns: readonly Column[]): Float64Array {
    const totals = new Float64Array(this.sourceCounts.length);
    for (const { sources, counts } of columns) for (let i = 0; i < sources.length; i++) totals[sources[i]] += counts[i];
    return totals;
  }

  /** The counts of the earlier blocks, and those that are expected in this one. */
  private recount(token: number, block: readonly IdPair[], { starts, pairs, places }: Occurrences): Column {
    const { probabilities, sums } = this;
    const earlier = this.columns[token];
    const touched = Array.from(earlier.sources);
    for (const [i, source] of touched.entries()) sums[source] = earlier.counts[i];
    const weights: number[] = [];
    for (let at = starts[token]; at < starts[token + 1]; at++) {
      const [source] = block[pairs[at]];
      let total = 0;
      for (let i = 0; i < source.length; i++) {
        const nearness = NEARNESS[(64 * Math.abs((i + 0.5) / source.length - places[at])) | 0];
        weights[i] = nearness * (probabilities[source[i]] + LEAST_PROBABILITY);
        total += weights[i];
      }
      for (let i = 0; i < source.length; i++) {
        if (sums[source[i]] === 0) touched.push(source[i]);
        sums[source[i]] += weights[i] / total;
      }
    }
    const sources = Int32Array.from(
      touched.filter((source) => sums[source] >= LEAST_SHARE * this.sourceCounts[source]),
    );
    const counts = Float32Array.from(sources, (source) => sums[source]);
    for (const source of touched) sums[source] = 0;
    return { sources, counts };
  }
}
