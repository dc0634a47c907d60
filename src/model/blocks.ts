import type { Backend } from "../backends/backend.ts";
import type { Scoring } from "../ops/attention.ts";
import type { Tokens } from "../ops/packing.ts";
import type { Parameter, Tensor } from "../ops/pass.ts";
import type { Architecture } from "./architecture.ts";
import type { ModelConfig } from "./config.ts";
import type { DecoderLayer, FeedForward, Weights } from "./weights.ts";

export type StackName = "encoder" | "decoder";

/** From a layer's projection of each token to what that token takes from others. */
type Mix = (projected: Tensor) => Tensor;

/** The parts of the Transformer that other models do in other ways. transformer.ts has the paper's. */
export interface Blocks {
  /** [maxPositions, d_model]: what is added to a stack's embeddings. */
  positions(stack: StackName): Parameter | undefined;
  embed(tokens: Tokens, stack: StackName, positions: Parameter | undefined): Tensor;
  scoring(attention: StackName | "cross"): Scoring;
  /** How each position of a whole target sees those before it, in one layer. `masked` is self-attention's way. */
  past(masked: Mix, target: Tokens, layer: number): Mix;
  /** A decoder layer's first sub-layer. */
  lookBack(y: Tensor, w: DecoderLayer["self"], past: Mix): Tensor;
  feedForward(x: Tensor, w: FeedForward): Tensor;
  /** From the decoder's last layer to what the output layer reads. */
  leave(y: Tensor): Tensor;
}

/** What blocks are made from. */
export interface Materials {
  readonly backend: Backend;
  readonly config: ModelConfig;
  readonly architecture: Architecture;
  readonly weights: Weights;
}

/** One departure from the paper: the blocks that it replaces, if the architecture has it. */
export type Variant = (materials: Materials, before: Blocks) => Partial<Blocks> | undefined;
