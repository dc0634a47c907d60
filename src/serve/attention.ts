/** Attention weights as JSON. The page imports this too, so it needs nothing from Node. */
import type { Maps } from "../model/attention-maps.ts";
import type { SentenceAttention } from "../translate/translation.ts";

/** Weights grow with the square of a sentence's length, so they are given for one short text only. */
export const ATTENTION_LIMITS = { characters: 1000, weights: 4_000_000 } as const;

/** By layer and head: [queries, keys] in base64, with a weight from 0 to 255 in each byte. */
export type PackedMaps = readonly (readonly string[])[];

export interface PackedAttention extends Pick<SentenceAttention, "source" | "target"> {
  readonly encoder: PackedMaps;
  readonly decoder: PackedMaps;
  readonly cross: PackedMaps;
}

const packed = (maps: Maps): PackedMaps =>
  maps.map((heads) =>
    heads.map((map) => btoa(Array.from(map, (weight) => String.fromCharCode(Math.round(255 * weight))).join(""))),
  );

/** As many of the first sentences as fit the limit. */
export function packAttention(sentences: readonly SentenceAttention[]): PackedAttention[] {
  let room: number = ATTENTION_LIMITS.weights;
  return sentences.flatMap(({ source, target, encoder, decoder, cross }) => {
    for (const map of [encoder, decoder, cross].flat(2)) room -= map.length;
    return room < 0 ? [] : { source, target, encoder: packed(encoder), decoder: packed(decoder), cross: packed(cross) };
  });
}
