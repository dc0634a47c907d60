import type { Indices } from "../backends/matrix.ts";
import type { Pass } from "./pass.ts";

/** Tokens on the device, one a row, each with its position in its sentence. */
export interface Tokens {
  readonly pass: Pass;
  readonly tokens: Indices;
  readonly positions: Indices;
}

/** The rows that one sentence takes up. */
export interface Rows {
  readonly first: number;
  readonly count: number;
}

/** Sentences one after another, with no padding. */
export interface PackedSentences extends Tokens {
  readonly sentences: readonly Rows[];
}

export function packSentences(pass: Pass, lists: readonly ArrayLike<number>[]): PackedSentences {
  const total = lists.reduce((sum, list) => sum + list.length, 0);
  const tokens = new Int32Array(total);
  const positions = new Int32Array(total);
  let row = 0;
  const sentences = lists.map((list) => {
    const first = row;
    tokens.set(list, first);
    for (let position = 0; position < list.length; position++) positions[row++] = position;
    return { first, count: list.length };
  });
  return { pass, tokens: pass.arena.indices(tokens), positions: pass.arena.indices(positions), sentences };
}

/** Pairs each run of query rows with the run of key rows that it may see. */
export function spansOf(pass: Pass, queries: readonly Rows[], keys: readonly Rows[]): Indices {
  const spans = queries.flatMap((rows, i) => [rows.first, rows.count, keys[i].first, keys[i].count]);
  return pass.arena.indices(new Int32Array(spans), 4);
}
