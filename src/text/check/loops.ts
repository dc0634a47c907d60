/** A model that has lost its way says the same thing again and again. */

const LONGEST_UNIT = 30;

/** tokens[start .. end] is a unit of `period` tokens over and over, perhaps broken off. */
interface Repeat {
  readonly start: number;
  readonly end: number;
  readonly period: number;
  readonly times: number;
}

function* repeatsIn(tokens: readonly number[]): Generator<Repeat> {
  for (let period = 1; period <= Math.min(LONGEST_UNIT, tokens.length / 2); period++) {
    for (let at = period, start = 0; at <= tokens.length; at++) {
      if (at < tokens.length && tokens[at] === tokens[at - period]) continue;
      if (at - start >= 2 * period) yield { start, end: at, period, times: Math.floor((at - start) / period) };
      start = at - period + 1;
    }
  }
}

/**
 * Shortens each repetition that goes well beyond any in the source, so that "No, no, no." is left alone. Returns the
 * same list if there is none.
 */
export function withoutLoops(
  target: readonly number[],
  source: readonly number[],
  decode: (tokens: readonly number[]) => string,
): readonly number[] {
  let allowed: number | undefined;
  for (const { start, end, period, times } of repeatsIn(target)) {
    // Short units repeat by right in "Schifffahrt", "..." and "1,000,000,000".
    if (times < (period > 2 ? 3 : 4)) continue;
    if (times < 16 && /^[\d.,\s]*0[\d.,\s]*$/.test(decode(target.slice(start, start + period)))) continue;
    allowed ??= Math.max(1, ...Array.from(repeatsIn(source), (repeat) => repeat.times));
    if (times <= allowed + Math.max(1, allowed / 2)) continue;
    // What is left of a last, unfinished round leads on to the next words, if there are any.
    const resume = end === target.length ? end : start + times * period;
    return withoutLoops([...target.slice(0, start + allowed * period), ...target.slice(resume)], source, decode);
  }
  return target;
}
