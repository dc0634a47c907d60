import { cropAttention } from "../../decode/crop-attention.ts";
import type { SentenceSearch } from "../../decode/searcher.ts";
import { addedTokens, type Frame, framed, frameOf } from "../../languages/frame.ts";
import type { Direction } from "../../languages/model-languages.ts";
import type { AttentionMaps, Maps } from "../../model/attention-maps.ts";
import type { Hypothesis, SearchStyle } from "../../search/beam.ts";
import type { SubwordPair } from "../../subwords/subwords.ts";
import { type Alignment, align, type Worded } from "../alignment.ts";
import { withoutEcho } from "../check/echo.ts";
import { type Spelt, spelt } from "../check/lost-letters.ts";
import { samplingOf, type TextOptions } from "../options.ts";
import type { SentenceModel } from "../sentence-model.ts";
import type { SentenceAttention } from "../translation.ts";
import { aligningHeads, type Head, weighted } from "./heads.ts";

const HEADS = new WeakMap<SubwordPair, Map<string, Promise<Head[]>>>();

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
    const sampling = samplingOf(options);
    this.frame = frameOf(model.subwords, direction);
    this.room = model.maxPositions - addedTokens(this.frame) - 1;
    this.search = {
      ...{ beam, alpha, lengthPenalty, earlyStopping, maxLength, nBest: alternatives + 1 },
      ...{ forced: this.frame.forced, addedTokens: addedTokens(this.frame) },
      // Each sample takes a row of a batch.
      ...(sampling && { sampling, beam: alternatives + 1 }),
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

  align(from: Worded, to: Worded): Promise<Alignment> {
    return align(from, to, this.model.subwords, async (allSource, allTarget) => {
      const [source, target] = [allSource, allTarget].map((tokens) => tokens.slice(0, this.roomToAlign));
      return weighted(await this.cross(source, target), await this.heads(), source.length, target.length);
    });
  }

  private get roomToAlign(): number {
    return this.room - this.frame.forced.length;
  }

  /** Found once for each model and direction. */
  private heads(): Promise<Head[]> {
    const { subwords } = this.model;
    const known = HEADS.get(subwords) ?? new Map<string, Promise<Head[]>>();
    const key = JSON.stringify(this.frame);
    const find = (): Promise<Head[]> => aligningHeads(subwords, (...pair) => this.cross(...pair), this.roomToAlign);
    // The call that asked first may have been aborted.
    const heads = known.get(key)?.then((found) => found, find) ?? find();
    HEADS.set(subwords, known.set(key, heads));
    return heads;
  }

  private async cross(source: readonly number[], target: readonly number[]): Promise<Maps> {
    return (await this.maps(source, [...target, this.model.subwords.target.endToken], "cross")).cross;
  }

  /** The target has its end token. The maps have the source's too, and nothing else of the frame. */
  private async maps(source: readonly number[], target: readonly number[], only?: "cross"): Promise<AttentionMaps> {
    const { before, forced } = this.frame;
    const [from, to] = [this.framed(source), [...forced, ...target]];
    return cropAttention(
      await this.model.attention(from, to, only),
      { start: before.length, length: source.length + 1, total: from.length },
      { start: forced.length, length: target.length, total: to.length },
    );
  }
}
