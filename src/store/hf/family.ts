/** What Dragoman must know of a family of transformers' models to read one, and to write one. */

import type { Curve } from "../../backends/kernels.ts";
import { DragomanError } from "../../base/errors.ts";
import type { StackName } from "../../model/blocks.ts";
import type { ModelConfig } from "../../model/config.ts";

/** A layer's linear maps, as weights.ts names them. */
export type LinearPart =
  `self.${"input" | "output"}` | `cross.${"input" | "memory" | "output"}` | `feedForward.${"inner" | "outer"}`;

/** What transformers calls the parameters of a stack, without the ending ".weight" or ".bias". */
export interface StackNames {
  readonly embedding: string;
  /** What the names in a layer start with. */
  layer(index: number): string;
  /** The tensors that make up each, one below the other. */
  readonly linears: Readonly<Record<LinearPart, readonly string[]>>;
  /** The norm that belongs to each sub-layer, whether it comes before it or after. */
  readonly norms: Readonly<Record<"self" | "cross" | "feedForward", string>>;
  /** Only with pre-norm. */
  readonly topNorm?: string;
  readonly embeddingNorm?: string;
  readonly positions?: string;
  readonly distances?: string;
}

export interface Family {
  /** The class that loads it. */
  readonly className: string;
  /** The `model_type` whose tokenizer it has, if not its own. */
  readonly tokenizer?: string;
  /** As far as config.json tells. The tensors have a say too. */
  configOf(json: unknown, path: string): ModelConfig;
  /** The keys of config.json from which `configOf` gives this config, if the family can express it. */
  jsonOf(config: ModelConfig): Record<string, unknown>;
  /** The id that starts the decoder, where a folder names none. Marian's differs from model to model. */
  readonly usualStartToken?: number;
  readonly sharedEmbedding: string;
  namesIn(stack: StackName, config: ModelConfig): StackNames;
  /** Whether it has `final_logits_bias`. */
  readonly hasLogitBias: boolean;
  /** Tensors that some files hold, and that transformers does not use. */
  readonly unused?: RegExp;
  /** Some published models hold an untrained output layer beside the embedding that their config ties it to. */
  readonly distrustsOutput?: boolean;
}

/** transformers' names. The first of each curve is the one that is written. */
const CURVES = new Map<string, Curve>([
  ["relu", "relu"],
  ["swish", "swish"],
  ["silu", "swish"],
  ["gelu", "gelu"],
  ["gelu_new", "gelu-tanh"],
  ["gelu_pytorch_tanh", "gelu-tanh"],
]);

export function cannotRun(path: string, feature: string): never {
  throw new DragomanError(`${path} describes a model with ${feature}, which Dragoman cannot run. Use another model.`);
}

export const curveNamed = (name: string, path: string): Curve =>
  CURVES.get(name) ?? cannotRun(path, `the activation ${JSON.stringify(name.slice(0, 40))}`);

export const nameOfCurve = (curve: Curve): string => [...CURVES].find(([, each]) => each === curve)?.[0] ?? curve;
