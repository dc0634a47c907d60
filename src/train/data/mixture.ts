/** An epoch in which some pairs count for more than others. */
import { DragomanError } from "../../base/errors.ts";
import { formatNumber } from "../../base/wording.ts";
import type { Example } from "../../model/loss.ts";
import type { Examples } from "./batches.ts";
import type { EncodedCorpus, Span } from "./encoded-corpus.ts";
import type { Part } from "./parts.ts";

export interface Weighting {
  /** By corpus: how often an epoch has each of its pairs. Where there is none, it is 1. */
  readonly weights?: number[];
  /** A direction's share grows with its size to the power of 1 / temperature (Arivazhagan et al., 2019). */
  readonly temperature?: number;
}

const DEFAULT_TEMPERATURE = 5;
/** An epoch's order takes 4 bytes for each. */
const MOST_PAIRS = 2 ** 30;

interface Share extends Span, Pick<Part, "direction"> {
  /** How many pairs it has in an epoch. */
  readonly quota: number;
  readonly stride: bigint;
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, n) => total + n, 0);
const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

/** Steps of this length visit each of `count` places once, and any run of them is spread over a sorted corpus. */
function strideFor(count: number): bigint {
  let stride = Math.ceil(0.618034 * count);
  while (commonDivisor(stride, count) > 1) stride++;
  return BigInt(stride);
}

/**
 * Each part is walked round and round, and an epoch takes its quota from where the last one stopped. So no pair is seen
 * again before all the others of its part are, and an epoch follows from its number alone.
 */
export class Mixture implements Examples {
  readonly length: number;
  /** In an average epoch. */
  readonly targetTokens: number;
  private readonly shares: readonly Share[];

  /** The corpus holds the parts' blocks, in their order. */
  constructor(
    private readonly corpus: EncodedCorpus,
    parts: readonly Part[],
    { weights = [], temperature = DEFAULT_TEMPERATURE }: Weighting,
  ) {
    let block = 0;
    const weighted = parts.map(({ direction, corpus: place, blocks: [from, to] }) => {
      const span = corpus.spanOf(block, block + to - from);
      block += to - from;
      return { ...span, direction, size: (weights[place] ?? 1) * span.count };
    });
    const sizes: number[] = [];
    for (const { direction, size } of weighted) sizes[direction] = (sizes[direction] ?? 0) + size;
    // The largest direction keeps its size, and the others are repeated.
    const largest = Math.max(...sizes);
    this.shares = weighted
      .filter(({ count }) => count > 0)
      .map(({ size, ...share }) => ({
        ...share,
        quota: Math.max(1, Math.round(size * (largest / sizes[share.direction]) ** (1 - 1 / temperature))),
        stride: strideFor(share.count),
      }));
    this.length = sum(this.shares.map(({ quota }) => quota));
    this.targetTokens = sum(this.shares.map(({ quota, count, targetTokens }) => (targetTokens * quota) / count));
    if (this.length > Math.max(MOST_PAIRS, corpus.length)) {
      throw new DragomanError(
        `These weights make an epoch of ${formatNumber(this.length)} pairs. Only their ratios matter, so give smaller ones.`,
      );
    }
  }

  at(index: number, epoch = 0): Example {
    let place = index;
    for (const { first, count, quota, stride } of this.shares) {
      if (place >= quota) place -= quota;
      else if (quota === count) return this.corpus.at(first + place);
      else return this.corpus.at(first + Number((BigInt(epoch * quota + place) * stride) % BigInt(count)));
    }
    throw new RangeError(`an epoch has no pair ${index}`);
  }

  /** Of an epoch's pairs, from 0 to 1. */
  shareOf(direction: number): number {
    return sum(this.shares.filter((share) => share.direction === direction).map(({ quota }) => quota)) / this.length;
  }

  /** Pairs that all have the first direction's frame. */
  get firstPart(): Examples {
    const [{ first, count }] = this.shares;
    return { length: count, at: (index) => this.corpus.at(first + index) };
  }
}
