import { Decoder, type Decoding } from "../model/decoder.ts";
import type { Transformer } from "../model/transformer.ts";
import { Beam, type Search, type SearchOptions } from "../search/beam.ts";
import type { Sampling } from "../search/sampler.ts";
import type { Subwords } from "../subwords/subwords.ts";

/** The paper allows an output of the input's length and this many more tokens. */
const EXTRA_TOKENS = 50;

/** A sentence takes a row of a batch for each hypothesis, or for so many source tokens if that is more. */
const TOKENS_A_ROW = 16;
/** With one row a sentence, fewer would leave the products too thin to be worth reading the weights. */
const GREEDY_TOKENS_A_ROW = 32;

export interface SentenceSearch extends Omit<SearchOptions, "endToken"> {
  /** The most output tokens. */
  readonly maxLength?: number;
  /** How many of each source's ids only tell the model its languages. */
  readonly addedTokens?: number;
  /** For a searcher that samples. */
  readonly sampling?: Sampling;
}

export interface Wanted {
  /** With its end token. */
  readonly source: ArrayLike<number>;
  readonly search: SentenceSearch;
}

/** The search for a sentence, under way. */
export interface Running {
  readonly beam: Search;
  readonly sentence: Decoding;
}

/** Gives the only tokens that a sentence's translation may have, ascending, or nothing to allow all. */
export interface Shortlist {
  /** Among the candidates of every sentence that has any. Knowing them only saves time. */
  readonly common?: Int32Array;
  candidates(source: ArrayLike<number>, forced?: readonly number[]): Int32Array | undefined;
}

type Decodes = Pick<Decoder, "admit" | "step" | "retire" | "dispose">;

/** The end token is left to each sentence's own list, so that none is empty. */
const commonOf = (shortlist: Shortlist | undefined, endToken: number): Int32Array | undefined =>
  shortlist?.common?.filter((token) => token !== endToken);

/** How much of a batch a sentence takes. That bounds both a step's time and the caches. */
export const rowsOf = ({ source, search: { beam } }: Wanted): number =>
  Math.max(beam, source.length / (beam === 1 ? GREEDY_TOKENS_A_ROW : TOKENS_A_ROW));

/** Joins beam search to a model. The scheduler says which sentences start, and which take each step. */
export class Searcher {
  /** The rows of a full batch. */
  rows: number;
  protected maxPositions: number;

  constructor(
    protected readonly model: Transformer,
    private readonly subwords: Pick<Subwords, "endToken" | "bannedTokens">,
    private readonly shortlist?: Shortlist,
    private readonly decoder: Decodes = new Decoder(
      model,
      subwords.bannedTokens,
      commonOf(shortlist, subwords.endToken),
    ),
  ) {
    this.maxPositions = model.config.maxPositions;
    this.rows = model.backend.sizes.searchRows;
  }

  admit(wanted: readonly Wanted[]): Running[] {
    const sentences = this.decoder.admit(
      wanted.map(({ source }) => source),
      wanted.map((each) => this.candidatesFor(each)),
    );
    return wanted.map((each, i) => ({
      sentence: sentences[i],
      beam: this.begin(each, this.limitOf(each), { ...each.search, endToken: this.subwords.endToken }),
    }));
  }

  /** Takes each search a token further. */
  step(searches: readonly Running[]): void {
    const ordered = searches.toSorted((a, b) => Number(!!a.sentence.shortlist) - Number(!!b.sentence.shortlist));
    const count = ordered.reduce((most, { beam }) => Math.max(most, beam.candidates), 0);
    const moves = ordered.map(({ sentence, beam }) => ({ sentence, hypotheses: beam.alive }));
    const candidates = this.decoder.step(moves, count);
    let firstRow = 0;
    for (const [i, { beam }] of ordered.entries()) {
      beam.advance(candidates, count, firstRow);
      firstRow += moves[i].hypotheses.length;
    }
  }

  retire({ sentence }: Running): void {
    this.decoder.retire(sentence);
  }

  /** Ends every search, and returns the working memory. The searcher can be used again. */
  dispose(): void {
    this.decoder.dispose();
  }

  protected begin(_wanted: Wanted, limit: number, options: SearchOptions): Search {
    return new Beam(this.model.startToken, limit, options);
  }

  private limitOf({ source, search: { maxLength, addedTokens = 0, forced = [] } }: Wanted): number {
    const length = source.length - addedTokens;
    // A vocabulary of many languages serves some far worse: T5 spends half as many tokens again on French.
    const extra = addedTokens > 0 ? Math.max(EXTRA_TOKENS, length + 20) : EXTRA_TOKENS;
    const limit = maxLength ?? forced.length + length + extra;
    return Math.min(Math.max(limit, forced.length + 1), this.maxPositions);
  }

  private candidatesFor({ source, search }: Wanted): Int32Array | undefined {
    const { endToken } = this.subwords;
    const tokens = this.shortlist?.candidates(source, search.forced);
    return !tokens || tokens.includes(endToken) ? tokens : Int32Array.from([endToken, ...tokens]).sort();
  }
}
