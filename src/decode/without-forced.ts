import type { AttentionMaps } from "../model/attention-maps.ts";

/** The maps of a translation's own `tokens`. Attention to the `forced` ones before them counts as attention to the start. */
export function withoutForced(maps: AttentionMaps, forced: number, tokens: number): AttentionMaps {
  if (forced === 0) return maps;
  const rows = forced + tokens;
  function cropSquare(head: Float32Array): Float32Array {
    const cropped = new Float32Array(tokens * tokens);
    for (let query = 0; query < tokens; query++) {
      for (let key = 0; key < rows; key++) {
        cropped[query * tokens + Math.max(0, key - forced)] += head[(forced + query) * rows + key];
      }
    }
    return cropped;
  }
  return {
    encoder: maps.encoder,
    decoder: maps.decoder.map((heads) => heads.map(cropSquare)),
    cross: maps.cross.map((heads) => heads.map((head) => head.slice((forced * head.length) / rows))),
  };
}
