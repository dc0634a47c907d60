/** The target tokens that a sentence's translation may hold, so that the output layer computes only those. */

/** What a learned shortlist is for. Mozilla's files do not say. */
export interface Scope {
  /** For messages. */
  readonly languages?: { readonly source: string; readonly target: string };
  /** A fingerprint of the model's subwords. */
  readonly vocabulary: string;
  /** The ids that tell a model of many languages its direction: round each source, and first in the output. */
  readonly before: readonly number[];
  readonly after: readonly number[];
  readonly forced: readonly number[];
  /** For each source id, "1" if the text that was learned from had it. The lists of the others are guesses. */
  readonly seen?: string;
}

/** A list of target ids for each source id. */
export interface Lexicon {
  /** The ids below this are candidates for every sentence. */
  readonly firstIds: number;
  /** The list of source id s is `targets` from `offsets[s]` up to `offsets[s + 1]`. */
  readonly offsets: Uint32Array;
  readonly targets: Uint32Array;
  readonly scope?: Scope;
}

export interface Vocabularies {
  readonly targetSize: number;
  /** Whether an id is the same piece on both sides. Then a name can be copied. */
  readonly isShared: boolean;
  /** The source's, which every sentence has. */
  readonly endToken: number;
}

/** A sentence with a larger share of unseen tokens is unlike the text that was learned from, so gets no shortlist. */
const MOST_UNSEEN = 0.25;

const holdsAt = (ids: ArrayLike<number>, start: number, part: readonly number[]): boolean =>
  part.every((id, i) => ids[start + i] === id);

export class Shortlist {
  /** A bit for each target id. All are clear between calls. */
  private readonly marks: Int32Array;

  /** The candidates that every sentence has, ascending. */
  readonly common: Int32Array;
  private readonly isShared: boolean;

  constructor(
    readonly lexicon: Lexicon,
    { targetSize, isShared, endToken }: Vocabularies,
  ) {
    this.marks = new Int32Array(Math.ceil(targetSize / 32));
    this.isShared = isShared;
    this.common = this.listedFor([endToken], 0);
  }

  /**
   * Distinct target ids, ascending, or undefined for the whole vocabulary. `source` is all that the encoder reads, and
   * `forced` what the decoder is made to write first. Nothing else counts, so a batch changes no translation.
   */
  candidates(source: ArrayLike<number>, forced: readonly number[] = []): Int32Array | undefined {
    // A prefix such as T5's is not translated.
    return this.serves(source, forced) ? this.listedFor(source, this.lexicon.scope?.before.length ?? 0) : undefined;
  }

  private listedFor(source: ArrayLike<number>, start: number): Int32Array {
    const { firstIds, offsets, targets } = this.lexicon;
    let count = 0;
    for (let id = 0; id < firstIds; id++) count += this.mark(id);
    for (let i = start; i < source.length; i++) {
      const id = source[i];
      if (this.isShared) count += this.mark(id);
      for (let at = offsets[id]; at < offsets[id + 1]; at++) count += this.mark(targets[at]);
    }
    return this.takeMarked(count);
  }

  private serves(source: ArrayLike<number>, forced: readonly number[]): boolean {
    const { scope } = this.lexicon;
    if (!scope) return true;
    const [start, end] = [scope.before.length, source.length - scope.after.length];
    let unseen = 0;
    for (let i = start; i < end; i++) if (scope.seen?.[source[i]] === "0") unseen++;
    return (
      unseen <= MOST_UNSEEN * (end - start) &&
      holdsAt(source, 0, scope.before) &&
      holdsAt(source, end, scope.after) &&
      holdsAt(forced, 0, scope.forced)
    );
  }

  /** 1 if the id is new. */
  private mark(id: number): number {
    const word = this.marks[id >>> 5];
    this.marks[id >>> 5] = word | (1 << id);
    return (~word >>> id) & 1;
  }

  private takeMarked(count: number): Int32Array {
    const ids = new Int32Array(count);
    for (let index = 0, filled = 0; filled < count; index++) {
      for (let word = this.marks[index]; word !== 0; word &= word - 1) {
        ids[filled++] = 32 * index + 31 - Math.clz32(word & -word);
      }
      this.marks[index] = 0;
    }
    return ids;
  }
}
