/** Translating is the slow part of learning, so it is spent on the sentences that have most to teach. */
import { giveWay } from "../../base/pacing.ts";

/** The chance that a token's next translation is a new one falls about as this power of its count. */
const NOVELTY_POWER = 0.7;
/** Each pass takes the sentences that are worth this share of the last pass's bar. */
const LOWERING = 0.8;
/** In tokens: what a sentence costs beside its own. */
const OVERHEAD = 4;

/**
 * The indices of `wanted` sentences whose tokens are common in the text, and rare in what has been learned from.
 * `learned` counts that by token.
 */
export async function chooseSentences(
  sentences: readonly (readonly number[])[],
  learned: Float64Array,
  wanted: number,
  signal?: AbortSignal,
): Promise<number[]> {
  let waiting = [...sentences.keys()];
  if (waiting.length <= wanted) return waiting;
  const [inText, counts] = [new Float64Array(learned.length), learned.slice()];
  for (const sentence of sentences) for (const token of sentence) inText[token]++;
  const gainOf = (token: number): number => inText[token] / (counts[token] + 1) ** (1 + NOVELTY_POWER);
  const gains = inText.map((_, token) => gainOf(token));
  const worthOf = (index: number): number =>
    sentences[index].reduce((sum, token) => sum + gains[token], 0) / (sentences[index].length + OVERHEAD);

  const chosen: number[] = [];
  while (chosen.length < wanted) {
    await giveWay(signal);
    const bar = LOWERING * waiting.reduce((most, index) => Math.max(most, worthOf(index)), 0);
    waiting = waiting.filter((index) => {
      if (chosen.length === wanted || worthOf(index) < bar) return true;
      chosen.push(index);
      for (const token of sentences[index]) {
        counts[token]++;
        gains[token] = gainOf(token);
      }
      return false;
    });
  }
  return chosen;
}
