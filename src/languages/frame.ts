/** The ids that a model gets round each sentence: the same in translating, tokenizing and training. */
import type { SubwordPair, Subwords } from "../subwords/subwords.ts";
import type { Direction } from "./model-languages.ts";

export interface Frame {
  readonly before: readonly number[];
  /** The end token is among these. */
  readonly after: readonly number[];
  /** What the decoder is made to write before the translation. */
  readonly forced: readonly number[];
}

export const idsOfTag = (tag: string | undefined, subwords: Subwords): number[] =>
  tag === undefined ? [] : (subwords.encodeTag?.(tag) ?? subwords.encode(tag));

const beginning = ({ beginToken }: Subwords): number[] => (beginToken === undefined ? [] : [beginToken]);

export function frameOf({ source, target }: SubwordPair, direction: Direction = {}): Frame {
  const { prefix, tagBefore, tagAfter, forcedTag } = direction;
  return {
    before: [...beginning(source), ...idsOfTag(tagBefore, source), ...(prefix ? source.encode(prefix.trimEnd()) : [])],
    after: [source.endToken, ...idsOfTag(tagAfter, source)],
    forced: [...beginning(target), ...idsOfTag(forcedTag, target)],
  };
}

export const framed = ({ before, after }: Frame, sentence: readonly number[]): number[] => [
  ...before,
  ...sentence,
  ...after,
];

/** How many ids a frame adds to a source, beside the end token. */
export const addedTokens = ({ before, after }: Frame): number => before.length + after.length - 1;
