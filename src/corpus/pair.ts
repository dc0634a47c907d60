/** A sentence and its translation. */
export type Pair = readonly [source: string, target: string];

/** The pair in the one form that every reader gives: composed accents, and no space at the ends. */
export function normalPair(source: string, target: string): Pair {
  return [source.normalize("NFC").trim(), target.normalize("NFC").trim()];
}
