/** Cuts the prospects off at the one score that gives sentences the wanted number of candidates. */
import { giveWay } from "../../base/pacing.ts";
import type { Lexicon } from "../../shortlist/shortlist.ts";
import type { SubwordPair } from "../../subwords/subwords.ts";
import type { Prospects } from "./prospects.ts";

/** The length of sentence that a size is stated for. */
const SENTENCE_TOKENS = 30;
const MOST_SENTENCES = 100;
/** Scores are counted in steps of 1%, down from 1. */
const STEP = 0.01;
const STEPS = 4000;

/** `sample` is running text. */
function thresholdFor(prospects: Prospects, sample: readonly number[], size: number): number {
  const sentences = Math.min(MOST_SENTENCES, Math.max(1, Math.floor(sample.length / SENTENCE_TOKENS)));
  const counts = new Float64Array(STEPS);
  for (let sentence = 0; sentence < sentences; sentence++) {
    const scores = prospects.anywhere.slice();
    for (const source of sample.slice(sentence * SENTENCE_TOKENS, (sentence + 1) * SENTENCE_TOKENS)) {
      prospects.forEach(source, (target, score) => {
        scores[target] = Math.max(scores[target], score);
      });
    }
    for (const score of scores) counts[Math.min(STEPS - 1, Math.max(0, Math.floor(-Math.log(score) / STEP)))]++;
  }
  let steps = 0;
  for (let total = counts[0]; steps < STEPS - 1 && total + counts[steps + 1] <= size * sentences; ) {
    total += counts[++steps];
  }
  return Math.exp(-STEP * (steps + 1));
}

/**
 * What every sentence gets is in the list of the end token, which every sentence has. `closing` are the tokens that
 * follow each source: nothing translates them.
 */
export async function listsOfSize(
  prospects: Prospects,
  { source, target }: SubwordPair,
  { sample, closing, size }: { sample: readonly number[]; closing: readonly number[]; size: number },
  signal?: AbortSignal,
): Promise<Lexicon> {
  const threshold = thresholdFor(prospects, sample, size);
  // A model that meets its unknown token goes on as if it had written the letter, and must be let to.
  const isCommon = (token: number): boolean =>
    prospects.anywhere[token] > threshold || token === target.endToken || token === target.unknownToken;
  const lists: Uint32Array[] = [];
  const offsets = new Uint32Array(source.size + 1);
  for (let token = 0; token < source.size; token++) {
    await giveWay(signal);
    const list = token === source.endToken ? [...prospects.anywhere.keys()].filter(isCommon) : [];
    if (!closing.includes(token)) {
      prospects.forEach(token, (candidate, score) => {
        if (score > threshold && !isCommon(candidate)) list.push(candidate);
      });
    }
    lists.push(Uint32Array.from(list).sort());
    offsets[token + 1] = offsets[token] + list.length;
  }
  const targets = new Uint32Array(offsets[source.size]);
  for (const [token, list] of lists.entries()) targets.set(list, offsets[token]);
  return { firstIds: 0, offsets, targets };
}
