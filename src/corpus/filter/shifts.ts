/** Finds where a corpus's targets stand some lines away from their sources, as after a line that one file has lost. */
import type { Pair } from "../pair.ts";
import { Lexicon } from "./lexicon.ts";
import { crossed, wordPairOf } from "./words.ts";

const WINDOW = 400;
const FEWEST_PAIRS = 60;
const MOST_LINES = 10;
/** The lengths of translations correlate by about 0.9, and those of words and their translations by 0.5. */
const LEAST_CORRELATION = 0.55;
const LEAST_LEAD = 0.25;
/** By words it takes some milliseconds, so only this many windows that lengths leave open are tried, by a line or two. */
const MOST_TRIES_BY_WORDS = 2;
const LINES_BY_WORDS = [0, 1, -1, 2, -2];
/** In mean evidence for a pair. */
const LEAST_LEAD_BY_WORDS = 0.7;

export interface Shift {
  /** The first pair of the first window that has it, counted from 0. */
  readonly from: number;
  /** How many lines below its source a translation stands. */
  readonly lines: number;
}

/** Of a[i] with b[i + offset]. It is 0 if either does not vary. */
function correlation(a: Float64Array, b: Float64Array, offset: number): number {
  const [start, end] = [Math.max(0, -offset), Math.min(a.length, a.length - offset)];
  let [x, y, xx, yy, xy] = [0, 0, 0, 0, 0];
  for (let i = start; i < end; i++) {
    x += a[i];
    y += b[i + offset];
    xx += a[i] * a[i];
    yy += b[i + offset] * b[i + offset];
    xy += a[i] * b[i + offset];
  }
  const n = end - start;
  const spread = (xx - (x * x) / n) * (yy - (y * y) / n);
  return spread > 1e-6 ? (xy - (x * y) / n) / Math.sqrt(spread) : 0;
}

function linesByLength(pairs: readonly Pair[]): number | undefined {
  const [sources, targets] = [0, 1].map((side) => Float64Array.from(pairs, (pair) => Math.sqrt(pair[side].length)));
  const inPlace = correlation(sources, targets, 0);
  if (inPlace > 1 - LEAST_LEAD) return 0;
  const all = Array.from({ length: 2 * MOST_LINES + 1 }, (_, i) => correlation(sources, targets, i - MOST_LINES));
  const best = Math.max(...all);
  if (best < LEAST_CORRELATION) return undefined;
  return best > inPlace + LEAST_LEAD ? all.indexOf(best) - MOST_LINES : 0;
}

/** For text that is sorted by length. */
async function linesByWords(pairs: readonly Pair[]): Promise<number | undefined> {
  const words = pairs.map(wordPairOf);
  const means: number[] = [];
  for (const lines of LINES_BY_WORDS) {
    const moved = words.flatMap((pair, i) => (words[i + lines] ? crossed(pair, words[i + lines]) : []));
    const lexicon = await Lexicon.learn(moved);
    means.push(moved.reduce((sum, pair) => sum + lexicon.evidenceFor(pair), 0) / moved.length);
  }
  const [best, second] = means.toSorted((a, b) => b - a);
  return best > second + LEAST_LEAD_BY_WORDS ? LINES_BY_WORDS[means.indexOf(best)] : undefined;
}

/** It is given every pair of one corpus, in order and before any is dropped. */
export class ShiftFinder {
  /** The first one. */
  shift?: Shift;
  shiftedPairs = 0;
  /** Those in windows that gave an answer. */
  judgedPairs = 0;
  private window: Pair[] = [];
  private seen = 0;
  private triesByWords = 0;

  async add(pairs: readonly Pair[]): Promise<void> {
    for (const pair of pairs) if (this.window.push(pair) === WINDOW) await this.finish();
  }

  async finish(): Promise<void> {
    const { window, seen } = this;
    [this.window, this.seen] = [[], seen + window.length];
    if (window.length < FEWEST_PAIRS) return;
    const lines =
      linesByLength(window) ?? (this.triesByWords++ < MOST_TRIES_BY_WORDS ? await linesByWords(window) : undefined);
    if (lines !== undefined) this.judgedPairs += window.length;
    if (!lines) return;
    this.shift ??= { from: seen, lines };
    this.shiftedPairs += window.length;
  }
}
