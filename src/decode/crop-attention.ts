import type { AttentionMaps } from "../model/attention-maps.ts";

/** The stretch of a sequence that is the sentence's own, without a prefix, tag or forced token. */
export interface Stretch {
  readonly start: number;
  readonly length: number;
  /** The length of the whole sequence. */
  readonly total: number;
}

/** Attention to a key outside the stretch counts for the key `sink` inside it, so that rows still sum to 1. */
function cropped(layers: AttentionMaps["cross"], queries: Stretch, keys: Stretch, sink: number): Float32Array[][] {
  function crop(head: Float32Array): Float32Array {
    const kept = new Float32Array(queries.length * keys.length);
    for (let query = 0; query < queries.length; query++) {
      for (let key = 0; key < keys.total; key++) {
        const own = key - keys.start;
        const weight = head[(queries.start + query) * keys.total + key];
        kept[query * keys.length + (own >= 0 && own < keys.length ? own : sink)] += weight;
      }
    }
    return kept;
  }
  return layers.map((heads) => heads.map(crop));
}

/** What falls outside goes to the source's end token, or to the decoder's start, where idle heads rest anyway. */
export function cropAttention(maps: AttentionMaps, source: Stretch, target: Stretch): AttentionMaps {
  if (source.length === source.total && target.length === target.total) return maps;
  return {
    encoder: cropped(maps.encoder, source, source, source.length - 1),
    decoder: cropped(maps.decoder, target, target, 0),
    cross: cropped(maps.cross, target, source, source.length - 1),
  };
}
