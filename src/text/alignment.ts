/** Which word of a translation comes from which word of its source, judged by the decoder's attention. */
import type { SubwordPair, Subwords } from "../subwords/subwords.ts";
import { JOINING } from "./letters.ts";
import { type Span, spanOf } from "./marked.ts";

export interface Word extends Span {
  readonly text: string;
  readonly isPunctuation: boolean;
  /** The index of the slot that it fills. */
  readonly slot?: number;
}

export interface Alignment {
  readonly source: readonly Word[];
  readonly target: readonly Word[];
  /** [target word][source word]: the share of the target word that comes from it. */
  readonly shares: readonly Float64Array[];
}

export interface Worded {
  readonly text: string;
  readonly slots: readonly (Span | undefined)[];
}

const WORD = new RegExp(`${JOINING}+(?:['’-]${JOINING}+|(?<=\\d)[.,:]\\d+)*|\\S\\p{M}*`, "gu");

/** Words and punctuation marks. In a script without spaces each character is a word. */
function wordsOf({ text, slots }: Worded): Word[] {
  const words: Word[] = [];
  let blanked = text;
  for (const [slot, span] of slots.entries()) {
    if (!span) continue;
    words.push({ ...span, slot, text: text.slice(span.start, span.end), isPunctuation: false });
    blanked = blanked.slice(0, span.start) + " ".repeat(span.end - span.start) + blanked.slice(span.end);
  }
  for (const match of blanked.matchAll(WORD)) {
    words.push({ ...spanOf(match), text: match[0], isPunctuation: !/[\p{L}\p{N}]/u.test(match[0]) });
  }
  return words.sort((a, b) => a.start - b.start);
}

/** A text's tokens, and for each word the indices of those that spell it. */
function tokensOf(text: string, words: readonly Word[], subwords: Subwords): { ids: number[]; byWord: number[][] } {
  const ids: number[] = [];
  const spans: Span[] = [];
  for (const { index, 0: chunk } of text.matchAll(/[^ ]+/g)) {
    const tokens = subwords.encode(chunk);
    let start = 0;
    for (const [i, token] of tokens.entries()) {
      const spelt = subwords.decode(tokens.slice(0, i + 1)).replaceAll("\ufffd", "").length;
      const end = i === tokens.length - 1 ? chunk.length : Math.min(spelt, chunk.length);
      ids.push(token);
      // A word mark or a leading byte spells nothing yet, and belongs to the next character.
      spans.push({ start: index + start, end: index + Math.max(end, start + 1) });
      start = end;
    }
  }
  const spell = ({ start, end }: Word): number[] =>
    [...spans.keys()].filter((i) => spans[i].start < end && start < spans[i].end);
  return { ids, byWord: words.map(spell) };
}

/** [target token][source token] */
export type TokenWeights = (source: number[], target: number[]) => Promise<readonly ArrayLike<number>[]>;

export async function align(from: Worded, to: Worded, subwords: SubwordPair, weigh: TokenWeights): Promise<Alignment> {
  const [source, target] = [wordsOf(from), wordsOf(to)];
  const sourceTokens = tokensOf(from.text, source, subwords.source);
  const targetTokens = tokensOf(to.text, target, subwords.target);
  const weights = await weigh(sourceTokens.ids, targetTokens.ids);

  const shares = target.map((word, t) => {
    const row = Float64Array.from(source, (origin, s) => {
      // Where a stand-in came from is known.
      if (word.slot !== undefined) return Number(origin.slot === word.slot);
      if (origin.slot !== undefined && to.slots[origin.slot]) return 0;
      let sum = 1e-6;
      for (const i of targetTokens.byWord[t]) for (const j of sourceTokens.byWord[s]) sum += weights[i]?.[j] || 0;
      if (word.isPunctuation !== origin.isPunctuation) return sum / 20;
      return word.text.toLowerCase() === origin.text.toLowerCase() ? sum * 5 : sum;
    });
    const total = row.reduce((sum, each) => sum + each, 0) || 1;
    return row.map((each) => each / total);
  });
  return { source, target, shares };
}

/** The gap between target words, from `least` to `most`, that best parts them as the gap `before` a source word does. */
export function matchingGap({ shares }: Alignment, before: number, least: number, most: number): number {
  let [best, bestGain, gain] = [least, 0, 0];
  for (let gap = least + 1; gap <= most; gap++) {
    gain += shareOf(shares[gap - 1], 0, before) - 0.5;
    if (gain > bestGain) [best, bestGain] = [gap, gain];
  }
  return best;
}

/** The share of a target word that comes from source words first to last - 1. */
export function shareOf(row: Float64Array, first: number, last: number): number {
  let sum = 0;
  for (let s = first; s < last; s++) sum += row[s];
  return sum;
}
