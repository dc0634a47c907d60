/** A text as the pieces to translate, and what stands round them: gaps[0] + pieces[0] + gaps[1] + ... + gaps[n]. */
export interface TextLayout {
  readonly pieces: readonly string[];
  readonly gaps: readonly string[];
}

const INVISIBLE = /[\s\p{Cc}]/u;

// A pattern that repeats has no `u` flag here: with it, a run of some million characters overflows the stack.
const LINE = /[^\n]+/g;

/** Where a long line may be cut, best first: after a sentence, after a clause, at any space, between any characters. */
const BOUNDARIES = [/(?<=[.!?…]["'”“»«)]?)\s+|(?<=[。！？])\s*/g, /(?<=[,;:])\s+|(?<=[，；：、])\s*/g, /\s+/g];

/** Each line is a piece, cut further wherever it is not `shortEnough`. Line breaks and indentation are gaps. */
export function layoutOf(text: string, shortEnough: (piece: string) => boolean): TextLayout {
  const pieces: string[] = [];
  const gaps: string[] = [];
  let taken = 0;

  function take(start: number, end: number): void {
    while (start < end && INVISIBLE.test(text[start])) start++;
    while (start < end && INVISIBLE.test(text[end - 1])) end--;
    if (start === end) return;
    const piece = text.slice(start, end);
    const cut = shortEnough(piece) ? undefined : middleBoundary(piece);
    if (cut) {
      take(start, start + cut.start);
      take(start + cut.end, end);
    } else {
      gaps.push(text.slice(taken, start));
      pieces.push(piece);
      taken = end;
    }
  }

  for (const line of text.matchAll(LINE)) take(line.index, line.index + line[0].length);
  return { pieces, gaps: [...gaps, text.slice(taken)] };
}

/** The best boundary in the middle half, so that halving ends after a logarithmic number of rounds. */
function middleBoundary(piece: string): { start: number; end: number } | undefined {
  const middle = Math.floor(piece.length / 2);
  for (const boundary of BOUNDARIES) {
    let best: { start: number; end: number } | undefined;
    let distance = piece.length / 4;
    for (const { index: start, 0: gap } of piece.matchAll(boundary)) {
      const end = start + gap.length;
      const away = Math.max(start - middle, middle - end, 0);
      if (away < distance && end < piece.length) [best, distance] = [{ start, end }, away];
    }
    if (best) return best;
  }
  const start = /[\udc00-\udfff]/.test(piece[middle]) ? middle + 1 : middle;
  return start > 0 && start < piece.length ? { start, end: start } : undefined;
}

/** The text again, with other pieces in place of its own. */
export function filledWith({ gaps }: TextLayout, pieces: readonly string[]): string {
  return gaps.map((gap, i) => gap + (pieces[i] ?? "")).join("");
}
