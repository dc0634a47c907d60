/** Cuts the prospects off at the one score that gives sentences the wanted number of candidates. */
import { giveWay } from "../../base/pacing.ts";
import type { Lexicon } from "../../shortlist/shortlist.ts";
import type { SubwordPair, Subwords } from "../../subwords/subwords.ts";
import type { Prospects } from "./prospects.ts";

/** The length of sentence that a size is stated for. */
const SENTENCE_TOKENS = 30;
const MOST_SENTENCES = 30;
/**
 * A token that every sentence has is much cheaper than one of a sentence's own, whose weights are fetched for it alone.
 * So it gets in with this many times less score.
 */
const COMMON_DISCOUNT = 8;
/** The guesses for rare tokens would otherwise make the file several times larger. */
const LONGEST_LIST = 64;
/** Of the threshold's logarithm. */
const SEARCH = { low: -25, high: 5, precision: 0.01 };

/** The candidates that score over a threshold. */
class Cut {
  constructor(
    private readonly prospects: Prospects,
    private readonly target: Subwords,
    private readonly threshold: number,
  ) {}

  common(): number[] {
    return [...this.prospects.anywhere.keys()].filter((token) => this.isCommon(token));
  }

  /** What a source token adds to those. */
  listOf(source: number): number[] {
    const found: [token: number, score: number][] = [];
    this.prospects.forEach(source, (token, score) => {
      if (score > this.threshold && !this.isCommon(token)) found.push([token, score]);
    });
    if (found.length > LONGEST_LIST) found.sort((a, b) => b[1] - a[1]);
    return found.slice(0, LONGEST_LIST).map(([token]) => token);
  }

  meanSize(sentences: readonly (readonly number[])[]): number {
    const lists = new Map([...new Set(sentences.flat())].map((token) => [token, this.listOf(token)]));
    const sizes = sentences.map((sentence) => new Set(sentence.flatMap((token) => lists.get(token))).size);
    return this.common().length + sizes.reduce((sum, size) => sum + size) / sizes.length;
  }

  /** A model that meets its unknown token goes on as if it had written the letter, and must be let to. */
  private isCommon(token: number): boolean {
    const { prospects, threshold, target } = this;
    return (
      COMMON_DISCOUNT * prospects.anywhere[token] > threshold ||
      token === target.endToken ||
      token === target.unknownToken
    );
  }
}

export interface Sizing {
  readonly size: number;
  /** Running text. */
  readonly sample: readonly number[];
  /** The tokens that follow each source. Nothing translates them. */
  readonly closing: readonly number[];
}

async function cutOfSize(
  prospects: Prospects,
  target: Subwords,
  { sample, size }: Sizing,
  signal?: AbortSignal,
): Promise<Cut> {
  const length = Math.min(MOST_SENTENCES, Math.ceil(sample.length / SENTENCE_TOKENS));
  const sentences = Array.from({ length }, (_, i) => sample.slice(i * SENTENCE_TOKENS, (i + 1) * SENTENCE_TOKENS));
  const cutAt = (logarithm: number): Cut => new Cut(prospects, target, Math.exp(logarithm));
  let { low, high } = SEARCH;
  while (high - low > SEARCH.precision) {
    await giveWay(signal);
    const middle = (low + high) / 2;
    if (cutAt(middle).meanSize(sentences) > size) low = middle;
    else high = middle;
  }
  return cutAt(high);
}

/** What every sentence gets is in the list of the end token, which every sentence has. */
export async function listsOfSize(
  prospects: Prospects,
  { source, target }: SubwordPair,
  sizing: Sizing,
  signal?: AbortSignal,
): Promise<Lexicon> {
  const cut = await cutOfSize(prospects, target, sizing, signal);
  const lists: Uint32Array[] = [];
  const offsets = new Uint32Array(source.size + 1);
  for (let token = 0; token < source.size; token++) {
    await giveWay(signal);
    const list = token === source.endToken ? cut.common() : sizing.closing.includes(token) ? [] : cut.listOf(token);
    lists.push(Uint32Array.from(list).sort());
    offsets[token + 1] = offsets[token] + list.length;
  }
  const targets = new Uint32Array(offsets[source.size]);
  for (const [token, list] of lists.entries()) targets.set(list, offsets[token]);
  return { firstIds: 0, offsets, targets };
}
