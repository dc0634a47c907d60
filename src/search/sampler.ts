import { Beam, type Hypothesis, type Search, type SearchOptions } from "./beam.ts";
import type { Candidates } from "./candidates.ts";

export interface Sampling {
  readonly temperature: number;
  /** How many of the likeliest tokens may be drawn, or 0 for all. */
  readonly topK: number;
  readonly seed: number;
}

/** One translation under way: a greedy search that is offered nothing but the token that was drawn. */
interface Sample {
  readonly search: Beam;
  /** Uniform in [0, 1). */
  readonly random: () => number;
}

/** Draws `nBest` translations of one sentence, each with random numbers of its own. */
export class Sampler implements Search {
  alive: Search["alive"];
  private readonly samples: Sample[];
  private running: Sample[];
  private length = 0;

  constructor(
    startToken: number,
    limit: number,
    private readonly options: SearchOptions,
    private readonly sampling: Sampling,
    randomFor: (sample: number) => () => number,
  ) {
    this.samples = Array.from({ length: options.nBest }, (_, i) => ({
      search: new Beam(startToken, limit, { ...options, beam: 1 }),
      random: randomFor(i),
    }));
    this.running = this.samples;
    this.alive = this.samples.map(() => ({ token: startToken, parent: 0 }));
  }

  /** One may be the end token where that is not allowed. */
  get candidates(): number {
    return this.sampling.topK + 1;
  }

  /** In the order of their drawing, so that the first does not depend on how many follow. */
  get results(): Hypothesis[] {
    return this.samples.flatMap(({ search }) => search.results);
  }

  advance(candidates: Candidates, count: number, firstRow: number): void {
    // A translation is never empty.
    const mayEnd = ++this.length > (this.options.forced?.length ?? 0) + 1;
    for (const [i, { search, random }] of this.running.entries()) {
      const { tokens, logProbabilities } = this.offered(candidates, count, firstRow + i, mayEnd);
      const place = drawn(logProbabilities, this.sampling.temperature, random());
      const only = { tokens: [tokens?.[place] ?? place, -1], logProbabilities: [logProbabilities[place], -Infinity] };
      search.advance(only, 2, 0);
    }
    this.alive = this.running.flatMap(({ search }, parent) => search.alive.map(({ token }) => ({ token, parent })));
    this.running = this.running.filter(({ search }) => search.alive.length > 0);
  }

  /** What a row may draw from. Without `tokens`, a place is a token. */
  private offered(
    { tokens, logProbabilities, all }: Candidates,
    count: number,
    row: number,
    mayEnd: boolean,
  ): { tokens?: number[]; logProbabilities: ArrayLike<number> } {
    const [{ topK }, { endToken }] = [this.sampling, this.options];
    if (topK === 0) {
      if (!all) throw new RangeError("These candidates lack the whole vocabulary");
      const each = all(row);
      if (!mayEnd) each[endToken] = -Infinity;
      return { logProbabilities: each };
    }
    const places = Array.from({ length: topK + 1 }, (_, rank) => row * count + rank)
      .filter((place) => mayEnd || tokens[place] !== endToken)
      .slice(0, topK);
    return {
      tokens: places.map((place) => tokens[place]),
      logProbabilities: places.map((place) => logProbabilities[place]),
    };
  }
}

/** Place i has a chance in proportion to p_i^(1 / temperature). It is 0 if no place has any. */
function drawn(logProbabilities: ArrayLike<number>, temperature: number, uniform: number): number {
  const { length } = logProbabilities;
  let largest = -Infinity;
  for (let i = 0; i < length; i++) if (logProbabilities[i] > largest) largest = logProbabilities[i];
  const sums = new Float64Array(length);
  let total = 0;
  for (let i = 0; i < length; i++) {
    total += Math.exp((logProbabilities[i] - largest) / temperature);
    sums[i] = total;
  }
  const mark = uniform * total;
  for (let i = 0; i < length; i++) if (sums[i] > mark) return i;
  return 0;
}
