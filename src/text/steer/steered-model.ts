import { cropAttention } from "../../decode/crop-attention.ts";
import type { SentenceSearch } from "../../decode/searcher.ts";
import { addedTokens, type Frame, framed, frameOf } from "../../languages/frame.ts";
import type { Direction } from "../../languages/model-languages.ts";
import type { AttentionMaps } from "../../model/attention-maps.ts";
import type { Hypothesis, SearchStyle } from "../../search/beam.ts";
import { type Alignment, align, type Worded } from "../alignment.ts";
import { withoutEcho } from "../check/echo.ts";
import { type Spelt, spelt } from "../check/lost-letters.ts";
import type { TextOptions } from "../options.ts";
import type { SentenceModel } from "../sentence-model.ts";
import type { SentenceAttention } from "../translation.ts";

/** The model, set to one direction and one search. Lists of ids hold no prefix, tag or end token here. */
export class SteeredModel {
  /** The most tokens in a sentence. */
  readonly room: number;
  readonly search: SentenceSearch;
  private readonly frame: Frame;

  constructor(
    readonly model: SentenceModel,
    private readonly options: TextOptions & SearchStyle,
    private readonly direction: Direction,
  ) {
    const { alternatives = 0, beam, alpha, lengthPenalty, earlyStopping, maxLength } = options;
    this.frame = frameOf(model.subwords, direction);
    this.room = model.maxPositions - addedTokens(this.frame) - 1;
    this.search = {
      ...{ beam, alpha, lengthPenalty, earlyStopping, maxLength, nBest: alternatives + 1 },
      ...{ forced: this.frame.forced, addedTokens: addedTokens(this.frame) },
    };
  }

  get hasPrefix(): boolean {
    return this.direction.prefix !== undefined;
  }

  /** It writes several languages, and has been told none. */
  get lacksTag(): boolean {
    return this.model.languages.steeredBy === "target-tag" && !this.direction.tagBefore;
  }

  /** All the ids that the model reads for a sentence. */
  framed(source: readonly number[]): number[] {
    return framed(this.frame, source);
  }

  /** What the model wrote for `original`, without what only its prefix or its vocabulary put there. */
  read(tokens: readonly number[], original: string): Spelt {
    const { prefix, source, target } = this.direction;
    const { text, doubtful } = spelt(tokens, this.model.subwords.target, original, target);
    return { text: prefix && source && target ? withoutEcho(text, original, { source, target }) : text, doubtful };
  }

  /** Empty unless the options ask for it. */
  async attention(source: readonly number[], { tokens, cut }: Hypothesis): Promise<SentenceAttention[]> {
    if (!this.options.attention) return [];
    const { subwords } = this.model;
    const [from, to] = [[...source, subwords.source.endToken], cut ? tokens : [...tokens, subwords.target.endToken]];
    return [
      {
        source: from.map((token) => subwords.source.piece(token)),
        target: to.map((token) => subwords.target.piece(token)),
        ...(await this.maps(source, to)),
      },
    ];
  }

  /** By the sum of the heads in the decoder's upper half, which follow the words far better than the lower ones. */
  align(from: Worded, to: Worded): Promise<Alignment> {
    return align(from, to, this.model.subwords, async (allSource, allTarget) => {
      const source = allSource.slice(0, this.room);
      const target = [...allTarget.slice(0, this.room - this.frame.forced.length), this.model.subwords.target.endToken];
      const { cross } = await this.maps(source, target);
      const heads = cross.slice(cross.length >> 1).flat();
      return target.map((_, row) => {
        const sums = new Float32Array(source.length + 1);
        for (const head of heads) for (let i = 0; i < sums.length; i++) sums[i] += head[row * sums.length + i];
        return sums;
      });
    });
  }

  /** The target has its end token. The maps have the source's too, and nothing else of the frame. */
  private async maps(source: readonly number[], target: readonly number[]): Promise<AttentionMaps> {
    const { before, forced } = this.frame;
    const [from, to] = [this.framed(source), [...forced, ...target]];
    return cropAttention(
      await this.model.attention(from, to),
      { start: before.length, length: source.length + 1, total: from.length },
      { start: forced.length, length: target.length, total: to.length },
    );
  }
}
