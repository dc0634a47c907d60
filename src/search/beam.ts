import type { Candidates } from "./candidates.ts";

export interface SearchStyle {
  /** 1 is greedy search. */
  readonly beam: number;
  /** The length penalty's exponent, 0 or more. */
  readonly alpha: number;
  /**
   * A hypothesis of n tokens is divided by ((5 + n) / 6)^alpha in the paper, and by n^alpha as a `power`.
   * The second is Hugging Face's, and comes with its rules for ending a hypothesis and the search.
   */
  readonly lengthPenalty: "paper" | "power";
  /** Under a `power`, end as soon as `beam` hypotheses have finished, though a better one might follow. */
  readonly earlyStopping?: boolean;
}

/** Section 6.1. */
export const PAPER_SEARCH: SearchStyle = { beam: 4, alpha: 0.6, lengthPenalty: "paper" };

export interface SearchOptions extends SearchStyle {
  /** How many hypotheses to return at most. The first does not depend on it. */
  readonly nBest: number;
  readonly endToken: number;
  /** Every hypothesis starts with these. They are certain, and count in its length. */
  readonly forced?: readonly number[];
}

export interface Hypothesis {
  /** Without the forced tokens and the end token. */
  readonly tokens: number[];
  /** log P(tokens) / lengthPenalty, with the end token counted in both. */
  readonly score: number;
  /** It reached the length limit, and has no end token. */
  readonly cut: boolean;
  /** Of each token, and then of the end token if there is one. */
  readonly logProbabilities: number[];
}

/** The paper's is from Wu et al. (2016). */
export const penaltyOf = (length: number, { lengthPenalty, alpha }: SearchStyle): number =>
  (lengthPenalty === "power" ? length : (5 + length) / 6) ** alpha;

/** A hypothesis as a linked list, so that extending it copies nothing. */
interface Prefix {
  readonly token: number;
  readonly before?: Prefix;
  readonly logProbability: number;
  /** The place that `before` had in the beam. */
  readonly parent: number;
}

function tokensOf(prefix: Prefix | undefined): number[] {
  const tokens: number[] = [];
  for (let link = prefix; link?.before; link = link.before) tokens.push(link.token);
  return tokens.reverse();
}

function logProbabilitiesOf(prefix: Prefix): number[] {
  const each: number[] = [];
  for (let link = prefix; link.before; link = link.before) each.push(link.logProbability - link.before.logProbability);
  return each.reverse();
}

/** The search for one sentence. Nothing in it depends on the other sentences of a batch. */
export interface Search extends Pick<Beam, "candidates" | "results" | "advance"> {
  readonly alive: readonly Pick<Prefix, "token" | "parent">[];
}

export class Beam {
  /** Best first. The search has ended when there is none. */
  alive: Prefix[];
  /** Best first. */
  private readonly finished: Hypothesis[] = [];
  private length = 0;

  /** `limit` is the most tokens that a hypothesis may have. */
  constructor(
    startToken: number,
    private readonly limit: number,
    private readonly options: SearchOptions,
  ) {
    this.alive = [{ token: startToken, logProbability: 0, parent: 0 }];
  }

  /** How many candidates a hypothesis needs: one may be the end token, and a full beam may come from the others. */
  get candidates(): number {
    return this.options.beam + 1;
  }

  /** Best first. */
  get results(): Hypothesis[] {
    return this.finished.slice(0, this.options.nBest);
  }

  /** Adds a token to the hypotheses, whose `count` candidates each start at `firstRow`. */
  advance(candidates: Candidates, count: number, firstRow: number): void {
    const { beam, endToken, lengthPenalty, forced = [] } = this.options;
    const length = ++this.length;
    if (length <= forced.length) {
      this.alive = [{ token: forced[length - 1], logProbability: 0, parent: 0 }];
      return;
    }
    const parents = this.alive;
    // Each hypothesis's candidates are in order, so the best extension is at the head of one of them.
    const taken = parents.map(() => 0);
    this.alive = [];
    for (let rank = 0; this.alive.length < beam; rank++) {
      let [parent, logProbability] = [-1, -Infinity];
      for (let i = 0; i < parents.length; i++) {
        if (taken[i] === this.candidates) continue;
        const offered = parents[i].logProbability + candidates.logProbabilities[(firstRow + i) * count + taken[i]];
        if (offered > logProbability) [parent, logProbability] = [i, offered];
      }
      if (parent < 0) break;
      const token = candidates.tokens[(firstRow + parent) * count + taken[parent]++];
      const prefix = { token, before: parents[parent], logProbability, parent };
      if (token !== endToken) this.alive.push(prefix);
      // A translation is never empty.
      else if (length > forced.length + 1 && (lengthPenalty === "paper" || rank < beam)) this.finish(prefix, length);
    }
    if (length >= this.limit) for (const prefix of this.alive) this.finish(prefix, length);
    if (length >= this.limit || this.isDecided(length)) this.alive = [];
  }

  private finish(prefix: Prefix, length: number): void {
    const { beam, nBest, endToken } = this.options;
    const cut = prefix.token !== endToken;
    const score = prefix.logProbability / penaltyOf(length, this.options);
    const tokens = tokensOf(cut ? prefix : prefix.before);
    this.finished.push({ tokens, score, cut, logProbabilities: logProbabilitiesOf(prefix) });
    this.finished.sort((a, b) => b.score - a.score).splice(Math.max(beam, nBest));
  }

  /**
   * A log-probability only falls, and the penalty is largest at the limit: that bounds every later score.
   * Under n^alpha the bound is too loose to end a search, so a full beam of finished hypotheses need only beat the
   * best unfinished one as it stands.
   */
  private isDecided(length: number): boolean {
    const { beam, nBest, lengthPenalty, earlyStopping } = this.options;
    if (beam === 1) return this.finished.length > 0;
    const [wanted, finalLength] = lengthPenalty === "paper" ? [nBest, this.limit] : [beam, length];
    if (this.finished.length < wanted || this.alive.length === 0) return false;
    if (earlyStopping && lengthPenalty === "power") return true;
    return this.alive[0].logProbability / penaltyOf(finalLength, this.options) <= this.finished[wanted - 1].score;
  }
}
