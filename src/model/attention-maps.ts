/** The attention weights of one sentence pair. The kernels never store them, so they are worked out again from Q and K. */
import { read } from "../backends/backend.ts";
import { type Attention, bucketAt, scoreScaleOf } from "../backends/kernels.ts";
import type { Matrix } from "../backends/matrix.ts";
import { Arena } from "../ops/arena.ts";
import { packSentences } from "../ops/packing.ts";
import { Pass } from "../ops/pass.ts";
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
  const pass = new Pass(arena);
  const maps: AttentionMaps = { encoder: [], decoder: [], cross: [] };
  let seen = 0;
  pass.onAttention = (attention) => {
    // The encoder runs first.
    const kind = seen++ < model.config.encoderLayers ? "encoder" : attention.causal ? "decoder" : "cross";
    if (kind === (only ?? kind)) maps[kind].push(weightsOf(attention, arena));
  };
  try {
    model.weights.refresh();
    model.forward(packSentences(pass, [source]), packSentences(pass, [shiftRight(target, model.startToken)]));
  } finally {
    arena.dispose();
  }
  return maps;
}

function copyOf(view: Matrix, arena: Arena): ArrayLike<number> {
  const dense = arena.reals(view.rows, view.columns);
  arena.backend.kernels.blend(dense, 0, view, 1);
  return read(arena.backend, dense);
}

/** softmax(scale * Q K^T + bias) for each head. */
function weightsOf(attention: Attention, arena: Arena): Float32Array[] {
  const { heads, queries, keys, causal, distanceBias } = attention;
  const [scale, table] = [scoreScaleOf(attention), distanceBias && read(arena.backend, distanceBias.table)];
  const [q, k] = [copyOf(queries, arena), copyOf(keys, arena)];
  const width = queries.columns;
  const dK = width / heads;
  return Array.from({ length: heads }, (_, head) => {
    const weights = new Float32Array(queries.rows * keys.rows);
    for (let query = 0; query < queries.rows; query++) {
      const scores = Array.from({ length: causal ? query + 1 : keys.rows }, (_, key) => {
        let dot = 0;
        for (let i = head * dK; i < (head + 1) * dK; i++) dot += q[query * width + i] * k[key * width + i];
        return scale * dot + (table ? table[bucketAt(attention, key - query) * heads + head] : 0);
      });
      weights.set(softmax(scores), query * keys.rows);
    }
    return weights;
  });
}

function softmax(scores: readonly number[]): number[] {
  const largest = Math.max(...scores);
  const exponentials = scores.map((score) => Math.exp(score - largest));
  const total = exponentials.reduce((sum, each) => sum + each);
  return exponentials.map((each) => each / total);
}
