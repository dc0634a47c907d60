/** The attention weights of one sentence pair. The kernels never store them, so they are worked out again from Q and K. */
import { read } from "../backends/backend.ts";
import { type Attention, bucketAt, scoreScaleOf } from "../backends/kernels.ts";
import { columnsOf } from "../backends/matrix.ts";
import { Arena } from "../ops/arena.ts";
import { packSentences } from "../ops/packing.ts";
import { ForgetfulPass } from "../ops/pass.ts";
import { type Example, shiftRight } from "./loss.ts";
import type { Transformer } from "./transformer.ts";

/** By layer and head: [queries, keys], row after row. Each row sums to 1. */
export type Maps = Float32Array[][];

/** Decoder position i is fed target token i - 1, or the start, and predicts target token i. */
export interface AttentionMaps {
  /** [source tokens, source tokens] */
  readonly encoder: Maps;
  /** [decoder positions, decoder positions]. An SSRU has no self-attention, and so no layers here. */
  readonly decoder: Maps;
  /** [decoder positions, source tokens] */
  readonly cross: Maps;
}

/** With `only`, the other maps are left empty. */
export function attentionMaps(model: Transformer, { source, target }: Example, only?: "cross"): AttentionMaps {
  const arena = new Arena(model.backend);
  const [encoding, decoding] = [new ForgetfulPass(arena), new ForgetfulPass(arena)];
  const maps: AttentionMaps = { encoder: [], decoder: [], cross: [] };
  let seen = 0;
  encoding.onAttention = decoding.onAttention = (attention) => {
    // The encoder runs first.
    const kind = seen++ < model.config.encoderLayers ? "encoder" : attention.causal ? "decoder" : "cross";
    if (kind === (only ?? kind)) maps[kind].push(weightsOf(attention, arena));
  };
  try {
    model.weights.refresh();
    model.forward(packSentences(encoding, [source]), packSentences(decoding, [shiftRight(target, model.startToken)]));
  } finally {
    arena.dispose();
  }
  return maps;
}

/** softmax(scale * Q K^T + bias) for each head. */
function weightsOf(attention: Attention, arena: Arena): Float32Array[] {
  const { heads, queries, keys, causal, distanceBias } = attention;
  const [scale, table] = [scoreScaleOf(attention), distanceBias && read(arena.backend, distanceBias.table)];
  const [dK, products] = [queries.columns / heads, arena.reals(queries.rows, keys.rows)];
  return Array.from({ length: heads }, (_, head) => {
    const [q, k] = [queries, keys].map((all) => columnsOf(all, head * dK, dK));
    arena.backend.kernels.multiply({ a: q, b: k, transposeB: true, out: products });
    const weights = Float32Array.from(read(arena.backend, products));
    for (let query = 0; query < queries.rows; query++) {
      const row = weights.subarray(query * keys.rows, (query + 1) * keys.rows);
      for (let key = 0; key < keys.rows; key++) {
        const bias = table ? table[bucketAt(attention, key - query) * heads + head] : 0;
        row[key] = causal && key > query ? -Infinity : scale * row[key] + bias;
      }
      softmaxInPlace(row);
    }
    return weights;
  });
}

function softmaxInPlace(row: Float32Array): void {
  let [largest, total] = [-Infinity, 0];
  for (let i = 0; i < row.length; i++) largest = Math.max(largest, row[i]);
  for (let i = 0; i < row.length; i++) {
    row[i] = Math.exp(row[i] - largest);
    total += row[i];
  }
  for (let i = 0; i < row.length; i++) row[i] /= total;
}
