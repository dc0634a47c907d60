/** Attention weights as JSON. The page imports this too, so it needs nothing from Node. */
import { type PackedMaps, packMaps } from "../model/packed-maps.ts";
import type { SentenceAttention } from "../text/translation.ts";

/** Weights grow with the square of a sentence's length, so they are given for one short text only. */
export const ATTENTION_LIMITS = { characters: 1000, weights: 4_000_000 } as const;

export interface PackedAttention extends Pick<SentenceAttention, "source" | "target"> {
  readonly encoder: PackedMaps;
  readonly decoder: PackedMaps;
  readonly cross: PackedMaps;
}

/** As many of the first sentences as fit the limit. */
export function packAttention(sentences: readonly SentenceAttention[]): PackedAttention[] {
  let room: number = ATTENTION_LIMITS.weights;
  return sentences.flatMap(({ source, target, encoder, decoder, cross }) => {
    for (const map of [encoder, decoder, cross].flat(2)) room -= map.length;
    return room < 0
      ? []
      : { source, target, encoder: packMaps(encoder), decoder: packMaps(decoder), cross: packMaps(cross) };
  });
}
