/** In UTF-16 units: SentencePiece's 16 characters. It bounds how much of a long text is worth encoding. */
export const MOST_CHARACTERS_A_TOKEN = 32;

/** Turns text into the ids that a model reads, and back. */
export interface Subwords {
  /** The number of ids. */
  readonly size: number;
  /** The id that ends a sentence. */
  readonly endToken: number;
  /** Ids that a translation must not hold: some special tokens, and all that would break a line or a terminal. */
  readonly bannedTokens: readonly number[];
  /** What a character becomes if it has no piece. Absent when bytes stand in, so that any text can be spelled. */
  readonly unknownToken?: number;
  /** The id that starts every sentence on both sides, if there is one: BART's "<s>". */
  readonly beginToken?: number;
  /** The pieces that name a language, in the order of their ids: ">>fra<<", "<2fr>", "__fr__", "fra_Latn" or "fr_XX". */
  readonly languageTags?: readonly string[];
  /** The ids that stand for one of those tags in a sentence. Absent where `encode` gives them. */
  encodeTag?(tag: string): number[];
  /** An id as the vocabulary spells it, for people: "▁dog". */
  piece(token: number): string;
  /** Its place among the pieces, commonest first, from 0. */
  rank(token: number): number;
  /** The ids of a text, without the end token. */
  encode(text: string): number[];
  decode(tokens: readonly number[]): string;
}

/** A model's subwords. Those that Dragoman learns are the same on both sides. */
export interface SubwordPair {
  readonly source: Subwords;
  readonly target: Subwords;
}
