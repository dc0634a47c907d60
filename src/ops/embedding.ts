import type { Tokens } from "./packing.ts";
import { gradientOf, type Parameter, type Tensor } from "./pass.ts";

/** The token whose embedding is a zero vector. */
export const ZERO_TOKEN = -1;

export interface Embeddings {
  /** [vocabulary, width] */
  readonly tokens: Parameter;
  /** [positions, width] */
  readonly positions?: Parameter;
}

/** Dropout(scale * token's row + position's row) */
export function embed(
  { pass, tokens, positions }: Tokens,
  tables: Embeddings,
  scale: number,
  dropoutRate: number,
): Tensor {
  const embedding = { tokens, positions, scale, dropout: pass.dropout(dropoutRate) };
  const x = pass.tensor(tokens.rows, tables.tokens.value.columns);
  const { value, packed } = tables.tokens;
  if (packed) pass.packedKernels.embed(embedding, packed, tables.positions?.value, x.value);
  else pass.kernels.embed(embedding, value, tables.positions?.value, x.value);

  pass.onBackward(() => {
    pass.kernels.embedBackward(embedding, gradientOf(x), gradientOf(tables.tokens), tables.positions?.gradient);
    pass.arena.release(gradientOf(x));
  });
  return x;
}
