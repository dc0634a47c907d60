import type { Embedding } from "../kernels.ts";
import type { Matrix } from "../matrix.ts";
import { dropoutFactor } from "./dropout.ts";
import type { Memory } from "./memory.ts";

export function embed(
  memory: Memory,
  embedding: Embedding,
  tableMatrix: Matrix,
  positionMatrix: Matrix | undefined,
  outMatrix: Matrix,
): void {
  const tokens = memory.grid(embedding.tokens);
  const positions = memory.grid(embedding.positions);
  const table = memory.grid(tableMatrix);
  const positionTable = positionMatrix && memory.grid(positionMatrix);
  const out = memory.grid(outMatrix);
  for (let r = 0; r < out.rows; r++) {
    const token = tokens.get(r, 0);
    const position = positions.get(r, 0);
    for (let c = 0; c < out.columns; c++) {
      const word = token < 0 ? 0 : embedding.scale * table.get(token, c);
      out.set(r, c, (word + (positionTable?.get(position, c) ?? 0)) * dropoutFactor(embedding.dropout, r, c));
    }
  }
}

/** Each row's gradient goes back to the two table rows it was made from. */
export function embedBackward(
  memory: Memory,
  embedding: Embedding,
  outMatrix: Matrix,
  tableMatrix: Matrix,
  positionMatrix?: Matrix,
): void {
  const tokens = memory.grid(embedding.tokens);
  const positions = memory.grid(embedding.positions);
  const outGradient = memory.grid(outMatrix);
  const tableGradient = memory.grid(tableMatrix);
  const positionGradient = positionMatrix && memory.grid(positionMatrix);
  for (let r = 0; r < outGradient.rows; r++) {
    const token = tokens.get(r, 0);
    const position = positions.get(r, 0);
    for (let c = 0; c < outGradient.columns; c++) {
      const gradient = outGradient.get(r, c) * dropoutFactor(embedding.dropout, r, c);
      if (token >= 0) tableGradient.add(token, c, embedding.scale * gradient);
      positionGradient?.add(position, c, gradient);
    }
  }
}
