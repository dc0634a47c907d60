import { DragomanError } from "../errors.ts";
import { addedTokens, type Frame, framed } from "../languages/frame.ts";
import type { Direction } from "../languages/model-languages.ts";
import type { AttentionMaps } from "../model/attention-maps.ts";
import type { Hypothesis, SearchStyle } from "../search/beam.ts";
import { type Alignment, align, type Worded } from "../text/alignment.ts";
import { withoutEcho } from "../text/echo.ts";
import { type Spelt, spelt } from "../text/lost-letters.ts";
import type { TextOptions } from "./options.ts";
import type { SentenceModel } from "./sentence-model.ts";
import type { SentenceAttention } from "./translation.ts";
import { withoutForced } from "./without-forced.ts";

/** The model, set to one search and one target language. Lists of ids hold no tag and no end token here. */
export class Channel {
  /** The most tokens in a sentence. */
  readonly room: number;

  constructor(
    readonly model: SentenceModel,
    private readonly options: TextOptions & SearchStyle,
    private readonly direction: Direction,
    private readonly frame: Frame,
  ) {
    this.room = model.maxPositions - addedTokens(frame) - 1;
  }

  /** T5 translates words in small letters well, and its vocabulary is too mixed to show how a German word is written. */
  get readsFragments(): boolean {
    return this.direction.prefix !== undefined;
  }

  async search(source: readonly number[]): Promise<Hypothesis[]> {
    const { alternatives = 0, beam, alpha, lengthPenalty, earlyStopping, maxLength } = this.options;
    const search = {
      ...{ beam, alpha, lengthPenalty, earlyStopping, maxLength, nBest: alternatives + 1 },
      ...{ forced: this.frame.forced, addedTokens: addedTokens(this.frame) },
    };
    const hypotheses = await this.model.search(this.whole(source), search);
    if (hypotheses.length > 0) return hypotheses;
    throw new DragomanError(`${this.model.name} computes numbers that are not finite. Train it again.`);
  }

  /** What the model wrote for `original`, without what only its prefix or its vocabulary put there. */
  read(tokens: readonly number[], original: string): Spelt {
    const { prefix, source, target } = this.direction;
    const { text, doubtful } = spelt(tokens, this.model.subwords.target, original, target);
    return { text: prefix && source && target ? withoutEcho(text, original, { source, target }) : text, doubtful };
  }

  /** Undefined unless the options ask for it. */
  async attention(source: readonly number[], { tokens, cut }: Hypothesis): Promise<SentenceAttention | undefined> {
    if (!this.options.attention) return undefined;
    const { subwords } = this.model;
    const [from, to] = [this.whole(source), cut ? tokens : [...tokens, subwords.target.endToken]];
    return {
      source: from.map((token) => subwords.source.piece(token)),
      target: to.map((token) => subwords.target.piece(token)),
      ...(await this.maps(from, to)),
    };
  }

  /** By the sum of the heads in the decoder's upper half, which follow the words far better than the lower ones. */
  align(from: Worded, to: Worded): Promise<Alignment> {
    return align(from, to, this.model.subwords, async (allSource, allTarget) => {
      const source = this.whole(allSource.slice(0, this.room));
      const target = [...allTarget.slice(0, this.room - this.frame.forced.length), this.model.subwords.target.endToken];
      const { cross } = await this.maps(source, target);
      const heads = cross.slice(cross.length >> 1).flat();
      return target.map((_, row) => {
        const sums = new Float32Array(source.length);
        for (const head of heads) for (let i = 0; i < sums.length; i++) sums[i] += head[row * sums.length + i];
        return sums.subarray(this.frame.before.length);
      });
    });
  }

  private whole(source: readonly number[]): number[] {
    return framed(this.frame, source);
  }

  private async maps(source: readonly number[], target: readonly number[]): Promise<AttentionMaps> {
    const { forced } = this.frame;
    return withoutForced(await this.model.attention(source, [...forced, ...target]), forced.length, target.length);
  }
}
