import { keyOf, Random } from "../../base/random.ts";
import type { Example } from "../../model/loss.ts";

/** Examples by number. */
export interface Examples {
  readonly length: number;
  /** Which example has a number may change from epoch to epoch. */
  at(index: number, epoch?: number): Example;
}

/** How far training has read. Each epoch's order follows from the seed, so this is all that a resume needs. */
export interface Cursor {
  readonly epoch: number;
  readonly index: number;
}

export const targetTokensOf = (examples: readonly Example[]): number =>
  examples.reduce((sum, { target }) => sum + target.length, 0);

/**
 * Batches of at most `batchTokens` target tokens, or of one longer example. Nothing is padded, so there is no need to
 * group by length, and each batch is a fair sample.
 */
export class Batches {
  private readonly order: Uint32Array;
  private orderedEpoch = -1;

  constructor(
    private readonly examples: Examples,
    private readonly batchTokens: number,
    private readonly seed: number,
  ) {
    this.order = new Uint32Array(examples.length);
  }

  /**
   * The batch at the cursor, and the cursor after it. A batch runs on into the next epoch, so none is a remnant.
   * With `bothDirections`, each example has an even chance of having its sides swapped.
   */
  from({ epoch, index }: Cursor, bothDirections = false): { batch: Example[]; next: Cursor } {
    const batch: Example[] = [];
    for (let tokens = 0; batch.length < this.order.length; ) {
      const stored = this.examples.at(this.orderOf(epoch)[index], epoch);
      const isSwapped = bothDirections && keyOf(this.seed, epoch, index) % 2 === 1;
      const example = isSwapped ? { source: stored.target, target: stored.source } : stored;
      tokens += example.target.length;
      if (tokens > this.batchTokens && batch.length > 0) break;
      batch.push(example);
      if (++index === this.order.length) [epoch, index] = [epoch + 1, 0];
    }
    return { batch, next: { epoch, index } };
  }

  private orderOf(epoch: number): Uint32Array {
    if (epoch !== this.orderedEpoch) {
      for (let i = 0; i < this.order.length; i++) this.order[i] = i;
      new Random(this.seed, epoch).shuffle(this.order);
      this.orderedEpoch = epoch;
    }
    return this.order;
  }
}

const sizeOf = ({ source, target }: Example): number => (source.length + target.length) / 2;
const totalSizeOf = (batch: readonly Example[]): number => batch.reduce((sum, example) => sum + sizeOf(example), 0);

/** One rank's nearly equal share of a batch. It may be empty. */
export function shareOf(batch: readonly Example[], rank: number, ranks: number): Example[] {
  const total = totalSizeOf(batch);
  let before = 0;
  return batch.filter((example) => {
    const middle = before + sizeOf(example) / 2;
    before += sizeOf(example);
    return Math.floor((middle * ranks) / total) === rank;
  });
}

/** Cuts a batch into the fewest nearly equal parts of about `partTokens` tokens a side. */
export function inParts(batch: readonly Example[], partTokens: number): Example[][] {
  const total = totalSizeOf(batch);
  const share = total / Math.ceil(total / partTokens);
  const parts: Example[][] = [];
  let before = 0;
  let partEnd = 0;
  for (const example of batch) {
    if (before >= partEnd) {
      parts.push([]);
      // A long example may have run over several shares.
      while (before >= partEnd) partEnd += share;
    }
    parts[parts.length - 1].push(example);
    before += sizeOf(example);
  }
  return parts;
}
