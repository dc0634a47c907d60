/** Which tokens a model takes to be alike: those whose embeddings point the same way. */
import { allocateMatrix, type Backend, read, write } from "../../backends/backend.ts";
import { rowsOf } from "../../backends/matrix.ts";
import { toFloats } from "../../backends/quantize.ts";
import { giveWay } from "../../base/pacing.ts";
import type { WeightSource } from "../../model/load.ts";

const ROWS_AT_ONCE = 256;

/** [tokens, width]. The mean is taken off, and each row has length 1. */
export interface Directions {
  readonly values: Float32Array;
  readonly width: number;
}

function directionsOf(table: Float32Array, width: number): Directions {
  const mean = new Float64Array(width);
  for (let first = 0; first < table.length; first += width) {
    for (let i = 0; i < width; i++) mean[i] += (table[first + i] * width) / table.length;
  }
  const values = new Float32Array(table.length);
  for (let first = 0; first < table.length; first += width) {
    let squares = 0;
    for (let i = 0; i < width; i++) squares += (table[first + i] - mean[i]) ** 2;
    const length = Math.sqrt(squares) || 1;
    for (let i = 0; i < width; i++) values[first + i] = (table[first + i] - mean[i]) / length;
  }
  return { values, width };
}

export async function readDirections(model: WeightSource): Promise<{ source: Directions; target: Directions }> {
  const tables = new Map<string, Directions>();
  await model.readWeights(({ name, shape }, numbers) => {
    if (name === "embedding" || name === "sourceEmbedding") tables.set(name, directionsOf(toFloats(numbers), shape[1]));
  });
  const target = tables.get("embedding") as Directions;
  return { source: tables.get("sourceEmbedding") ?? target, target };
}

export interface Weighted {
  readonly tokens: Int32Array;
  readonly weights: Float32Array;
}

export interface NeighbourSearch {
  readonly of: readonly number[];
  readonly among: readonly number[];
  readonly count: number;
  /** The weights are the softmax, among those found, of sharpness * cosine + bonus. */
  readonly sharpness: number;
  bonus(token: number): number;
}

/** By token. It is sparse. */
export async function nearestNeighbours(
  backend: Backend,
  { values, width }: Directions,
  { of, among, count: wanted, sharpness, bonus }: NeighbourSearch,
  { signal, onDone }: { readonly signal?: AbortSignal; onDone(count: number): void },
): Promise<Weighted[]> {
  function vectorsOf(tokens: readonly number[], scale: number): Float32Array {
    const rows = new Float32Array(tokens.length * width);
    for (const [row, token] of tokens.entries()) {
      for (let i = 0; i < width; i++) rows[row * width + i] = scale * values[token * width + i];
    }
    return rows;
  }
  const count = Math.min(wanted, among.length);
  const matrices = {
    keys: allocateMatrix(backend, among.length, width),
    bias: allocateMatrix(backend, 1, among.length),
    bans: allocateMatrix(backend, 1, among.length),
    queries: allocateMatrix(backend, ROWS_AT_ONCE, width),
    logits: allocateMatrix(backend, ROWS_AT_ONCE, among.length),
    tokens: allocateMatrix(backend, ROWS_AT_ONCE, count, "int32"),
    logProbabilities: allocateMatrix(backend, ROWS_AT_ONCE, count),
  };
  const { keys, bias, bans } = matrices;
  const neighbours: Weighted[] = [];
  try {
    write(backend, keys, vectorsOf(among, sharpness));
    write(backend, bias, among.map(bonus));
    backend.kernels.fill(bans, 0);
    for (let first = 0; first < of.length; first += ROWS_AT_ONCE) {
      await giveWay(signal);
      const asked = of.slice(first, first + ROWS_AT_ONCE);
      const [queries, logits, tokens, logProbabilities] = [
        ...[matrices.queries, matrices.logits, matrices.tokens, matrices.logProbabilities],
      ].map((matrix) => rowsOf(matrix, 0, asked.length));
      write(backend, queries, vectorsOf(asked, 1));
      backend.kernels.multiply({ a: queries, b: keys, transposeB: true, bias, out: logits });
      backend.kernels.topTokens({ logits, bans, tokens, logProbabilities });
      const found = Int32Array.from(read(backend, tokens), (place) => among[place]);
      const shares = Float32Array.from(read(backend, logProbabilities), Math.exp);
      for (const [row, token] of asked.entries()) {
        const [start, end] = [row * count, (row + 1) * count];
        const weights = shares.subarray(start, end);
        const total = weights.reduce((sum, weight) => sum + weight);
        neighbours[token] = { tokens: found.subarray(start, end), weights: weights.map((weight) => weight / total) };
      }
      onDone(asked.length);
    }
  } finally {
    for (const { address } of Object.values(matrices)) backend.free(address);
  }
  return neighbours;
}
