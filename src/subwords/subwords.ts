/** Turns text into the ids that a model reads, and back. */
export interface Subwords {
  /** The number of ids. */
  readonly size: number;
  /** The id that ends a sentence. */
  readonly endToken: number;
  /** Ids that a translation must not hold: the unknown token, and bytes that would break a line or a terminal. */
  readonly bannedTokens: readonly number[];
  /** The ids of a text, without the end token. */
  encode(text: string): number[];
  decode(tokens: readonly number[]): string;
}
