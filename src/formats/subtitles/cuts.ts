/** Where to cut a text into parts of given shares: near the ideal places, and after punctuation if there is any. */
import { needsNoSpaces } from "../../text/letters.ts";

export interface Ideal {
  readonly at: number;
  /** The source has punctuation there, so the translation most likely has too. */
  readonly isAtPunctuation?: boolean;
}

export const PUNCTUATED = /[,;:.!?…，、。！？；：]["'”’»“)」]?\s*$/;

let segmenter: Intl.Segmenter | undefined;

/** The offsets at which a word starts, but for the first. A dash there would look like a new speaker. */
export function wordStarts(text: string): number[] {
  const starts = Array.from(
    text.matchAll(/(?<=[^ ]) +(?=[^ ,;:.!?»–—-])/g),
    ({ index, 0: space }) => index + space.length,
  );
  if (!needsNoSpaces(text)) return starts;
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  for (const { index, isWordLike } of segmenter.segment(text)) {
    if (isWordLike && needsNoSpaces(text[index - 1]) && !/[「『（]/.test(text[index - 1])) starts.push(index);
  }
  return starts.sort((a, b) => a - b);
}

/** One of `starts` for each ideal, in rising order. There are at least as many starts as ideals. */
export function bestCuts(text: string, starts: readonly number[], ideals: readonly Ideal[]): number[] {
  const bounds = [0, ...ideals.map(({ at }) => at), text.length];

  function cost(i: number, start: number): number {
    const { at, isAtPunctuation } = ideals[i];
    const room = Math.max(12, start < at ? at - bounds[i] : bounds[i + 2] - at);
    const before = text.slice(Math.max(0, start - 8), start);
    const reward = !PUNCTUATED.test(before) ? 0 : isAtPunctuation ? 0.35 : 0.1;
    // A short word is likely an article or a preposition, which belongs to what follows.
    const dangles = /(?:^| )\p{L}{1,3} $/u.test(before) || /[«„(] $/.test(before);
    return ((start - at) / room) ** 2 - reward + (dangles ? 0.03 : 0);
  }

  // For each start, the cheapest way to make the latest cut there or earlier.
  let ways = [...starts, 0].map(() => ({ total: 0, cuts: [] as number[] }));
  for (const i of ideals.keys()) {
    const next = [{ total: Number.POSITIVE_INFINITY, cuts: [] as number[] }];
    for (const [s, start] of starts.entries()) {
      const total = ways[s].total + cost(i, start);
      next.push(total < next[s].total ? { total, cuts: [...ways[s].cuts, start] } : next[s]);
    }
    ways = next;
  }
  return ways[starts.length].cuts;
}
