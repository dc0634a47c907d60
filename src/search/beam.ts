import type { Candidates, Stepper } from "./stepper.ts";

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
  /** The row that `before` had in the last step. */
  readonly parentRow: number;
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

/** The search for one sentence. Nothing in it depends on the other sentences of the batch. */
class Beam {
  /** Best first. */
  readonly finished: Hypothesis[] = [];

  constructor(
    /** Best first. */
    public alive: Prefix[],
    private readonly limit: number,
    private readonly options: SearchOptions,
  ) {}

  /** Takes the hypotheses, whose candidates start at `firstRow`, to `length` tokens. */
  advance(candidates: Candidates, count: number, firstRow: number, length: number): void {
    const { beam, endToken, lengthPenalty, forced = [] } = this.options;
    if (length <= forced.length) {
      this.alive = [{ token: forced[length - 1], logProbability: 0, parentRow: firstRow }];
      return;
    }
    const extensions = this.extensions(candidates, count, firstRow);
    this.alive = [];
    for (const [rank, prefix] of extensions.entries()) {
      if (this.alive.length === beam) break;
      if (prefix.token !== endToken) this.alive.push(prefix);
      // A translation is never empty.
      else if (length > forced.length + 1 && (lengthPenalty === "paper" || rank < beam)) this.finish(prefix, length);
    }
    if (length >= this.limit) for (const prefix of this.alive) this.finish(prefix, length);
    if (length >= this.limit || this.isDecided(length)) this.alive = [];
  }

  private extensions({ tokens, logProbabilities }: Candidates, count: number, firstRow: number): Prefix[] {
    const extensions: Prefix[] = [];
    for (const [i, before] of this.alive.entries()) {
      const parentRow = firstRow + i;
      for (let place = parentRow * count; place < (parentRow + 1) * count; place++) {
        const logProbability = before.logProbability + logProbabilities[place];
        if (logProbability > -Infinity) extensions.push({ token: tokens[place], before, logProbability, parentRow });
      }
    }
    return extensions.sort((a, b) => b.logProbability - a.logProbability);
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

/**
 * Searches a batch in which sentence s may have `limits[s]` tokens, and returns each one's hypotheses, best first.
 * It yields after every step, so that its caller can let other work run, or give up.
 */
export function* beamSearch(
  model: Stepper,
  limits: readonly number[],
  options: SearchOptions,
): Generator<void, Hypothesis[][]> {
  const beams = limits.map(
    (limit, sentence) =>
      new Beam([{ token: model.startToken, logProbability: 0, parentRow: sentence }], limit, options),
  );
  // One of a row's candidates may be the end token, and a full beam may have to come from that row.
  const count = options.beam + 1;
  for (let length = 1, active = beams; active.length > 0; length++) {
    const rows: Prefix[] = [];
    for (const beam of active) rows.push(...beam.alive);
    const tokens = new Int32Array(rows.map((prefix) => prefix.token));
    const parents = new Int32Array(rows.map((prefix) => prefix.parentRow));
    const candidates = model.step(tokens, parents, count);
    let firstRow = 0;
    for (const beam of active) {
      const size = beam.alive.length;
      beam.advance(candidates, count, firstRow, length);
      firstRow += size;
    }
    active = active.filter((beam) => beam.alive.length > 0);
    yield;
  }
  return beams.map((beam) => beam.finished.slice(0, options.nBest));
}
