import {
  type Attention,
  type AttentionBackward,
  bucketAt,
  type CacheAttention,
  type Heads,
  scoreScaleOf,
} from "../kernels.ts";
import { dropoutFactor } from "./dropout.ts";
import { addRow, dotRows, type Grid } from "./grid.ts";
import type { Memory } from "./memory.ts";
import { logSumExp } from "./softmax.ts";

interface Head {
  readonly queries: Grid;
  readonly keys: Grid;
  readonly values: Grid;
  readonly scale: number;
  /** For a key so many positions after its query. */
  bias(distance: number): number;
}

function headOf(memory: Memory, all: Heads, h: number): Head {
  const { queries, keys, values, heads, distanceBias } = all;
  const table = distanceBias && memory.grid(distanceBias.table);
  return {
    queries: memory.grid(queries).head(h, heads),
    keys: memory.grid(keys).head(h, heads),
    values: memory.grid(values).head(h, heads),
    scale: scoreScaleOf(all),
    bias: (distance) => table?.get(bucketAt(all, distance), h) ?? 0,
  };
}

/** A query's position, and the key rows that it sees. */
interface View {
  readonly position: number;
  readonly keyRows: Float64Array;
}

/** For each query row. The causal mask is no more than a shorter list. */
function visibleKeys(memory: Memory, attention: Attention): View[] {
  const spans = memory.grid(attention.spans);
  const visible: View[] = [];
  for (let s = 0; s < spans.rows; s++) {
    const [firstQuery, queryCount, firstKey, keyCount] = spans.copyRow(s);
    const keyRows = new Float64Array(keyCount).map((_, j) => firstKey + j);
    for (let i = 0; i < queryCount; i++) {
      visible[firstQuery + i] = { position: i, keyRows: attention.causal ? keyRows.subarray(0, i + 1) : keyRows };
    }
  }
  return visible;
}

/** q . k / sqrt(dK) for each key, in the paper. */
function scoresOf({ queries, keys, scale, bias }: Head, query: number, { position, keyRows }: View): Float64Array {
  return keyRows.map((key, j) => dotRows(queries, query, keys, key) * scale + bias(j - position));
}

/** out = dropout(softmax(Q K^T / sqrt(dK))) V */
export function attend(memory: Memory, attention: Attention): void {
  const { heads, dropout } = attention;
  const visible = visibleKeys(memory, attention);
  const logDenominators = memory.grid(attention.logSumExp);
  for (let h = 0; h < heads; h++) {
    const head = headOf(memory, attention, h);
    const out = memory.grid(attention.out).head(h, heads);
    out.fill(0);
    for (const [query, { position, keyRows }] of visible.entries()) {
      const scores = scoresOf(head, query, { position, keyRows });
      const logDenominator = logSumExp(scores);
      logDenominators.set(query, h, logDenominator);
      for (let j = 0; j < keyRows.length; j++) {
        const weight = Math.exp(scores[j] - logDenominator);
        addRow(out, query, weight * dropoutFactor(dropout, query * heads + h, j), head.values, keyRows[j]);
      }
    }
  }
}

/**
 * For one query, with weights p = softmax(scores) and dropout factors f:
 *   dValue[j] = p[j] f[j] dOut
 *   dp[j]     = f[j] (dOut . value[j])
 *   dScore[j] = p[j] (dp[j] - sum(p dp)), where sum(p dp) = dOut . out
 */
export function attendBackward(memory: Memory, attention: AttentionBackward): void {
  const { heads, dropout } = attention;
  const visible = visibleKeys(memory, attention);
  const logDenominators = memory.grid(attention.logSumExp);
  const biasShares = attention.biasShares && memory.grid(attention.biasShares);
  biasShares?.fill(0);
  for (let h = 0; h < heads; h++) {
    const head = headOf(memory, attention, h);
    const out = memory.grid(attention.out).head(h, heads);
    const outGradient = memory.grid(attention.outGradient).head(h, heads);
    const queryGradient = memory.grid(attention.queryGradient).head(h, heads);
    const keyGradient = memory.grid(attention.keyGradient).head(h, heads);
    const valueGradient = memory.grid(attention.valueGradient).head(h, heads);
    for (const gradient of [queryGradient, keyGradient, valueGradient]) gradient.fill(0);

    for (const [query, { position, keyRows }] of visible.entries()) {
      const scores = scoresOf(head, query, { position, keyRows });
      const meanWeightGradient = dotRows(outGradient, query, out, query);
      for (let j = 0; j < keyRows.length; j++) {
        const key = keyRows[j];
        const weight = Math.exp(scores[j] - logDenominators.get(query, h));
        const factor = dropoutFactor(dropout, query * heads + h, j);
        const weightGradient = factor * dotRows(outGradient, query, head.values, key);
        const scoreGradient = weight * (weightGradient - meanWeightGradient);
        biasShares?.add(query, bucketAt(attention, j - position) * heads + h, scoreGradient);
        addRow(valueGradient, key, weight * factor, outGradient, query);
        addRow(queryGradient, query, scoreGradient * head.scale, head.keys, key);
        addRow(keyGradient, key, scoreGradient * head.scale, head.queries, query);
      }
    }
  }
}

export function attendCache(memory: Memory, attention: CacheAttention): void {
  const lists = memory.grid(attention.lists);
  for (let h = 0; h < attention.heads; h++) {
    const head = headOf(memory, attention, h);
    const out = memory.grid(attention.out).head(h, attention.heads);
    out.fill(0);
    for (let query = 0; query < out.rows; query++) {
      const [first, length] = lists.copyRow(query);
      const keyRows = Float64Array.from(attention.keyRows.values.subarray(first, first + length));
      const scores = scoresOf(head, query, { position: keyRows.length - 1, keyRows });
      const logDenominator = logSumExp(scores);
      for (let j = 0; j < keyRows.length; j++) {
        addRow(out, query, Math.exp(scores[j] - logDenominator), head.values, keyRows[j]);
      }
    }
  }
}
