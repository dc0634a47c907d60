import { DragomanError } from "../errors.ts";
import type { Hypothesis, SearchStyle } from "../search/beam.ts";
import { type Alignment, align, type Worded } from "../text/alignment.ts";
import type { TextOptions } from "./options.ts";
import type { SentenceModel } from "./sentence-model.ts";
import type { SentenceAttention } from "./translation.ts";

/** The model, set to one search and one target language. Lists of ids hold no tag and no end token here. */
export class Channel {
  /** The most tokens in a sentence. */
  readonly room: number;
  private readonly prefix: readonly number[];

  constructor(
    readonly model: SentenceModel,
    private readonly options: TextOptions & SearchStyle,
    tag: string | undefined,
  ) {
    this.prefix = tag === undefined ? [] : model.subwords.source.encode(tag);
    this.room = model.maxPositions - this.prefix.length - 1;
  }

  async search(source: readonly number[]): Promise<Hypothesis[]> {
    const { alternatives = 0, beam, alpha, lengthPenalty, maxLength } = this.options;
    const search = { beam, alpha, lengthPenalty, maxLength, nBest: alternatives + 1 };
    const hypotheses = await this.model.search(this.whole(source), search);
    if (hypotheses.length > 0) return hypotheses;
    throw new DragomanError(`${this.model.name} computes numbers that are not finite. Train it again.`);
  }

  /** Undefined unless the options ask for it. */
  async attention(source: readonly number[], { tokens, cut }: Hypothesis): Promise<SentenceAttention | undefined> {
    if (!this.options.attention) return undefined;
    const { subwords } = this.model;
    const [from, to] = [this.whole(source), cut ? tokens : [...tokens, subwords.target.endToken]];
    return {
      source: from.map((token) => subwords.source.piece(token)),
      target: to.map((token) => subwords.target.piece(token)),
      ...(await this.model.attention(from, to)),
    };
  }

  /** By the sum of the heads in the decoder's upper half, which follow the words far better than the lower ones. */
  align(from: Worded, to: Worded): Promise<Alignment> {
    return align(from, to, this.model.subwords, async (allSource, allTarget) => {
      const source = this.whole(allSource.slice(0, this.room));
      const target = [...allTarget.slice(0, this.room), this.model.subwords.target.endToken];
      const { cross } = await this.model.attention(source, target);
      const heads = cross.slice(cross.length >> 1).flat();
      return target.map((_, row) => {
        const sums = new Float32Array(source.length);
        for (const head of heads) for (let i = 0; i < sums.length; i++) sums[i] += head[row * sums.length + i];
        return sums.subarray(this.prefix.length);
      });
    });
  }

  private whole(source: readonly number[]): number[] {
    return [...this.prefix, ...source, this.model.subwords.source.endToken];
  }
}
