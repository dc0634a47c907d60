/** The tree of parameters, and their names in a saved model. */
import { keyValueWidth } from "../ops/attention.ts";
import type { Linear } from "../ops/linear.ts";
import type { Norm } from "../ops/norm.ts";
import type { OutputLayer } from "../ops/output.ts";
import type { Parameter } from "../ops/pass.ts";
import type { ModelConfig } from "./config.ts";

export interface MultiHead {
  /** Every head's W^Q, as one product. In self-attention every W^K and then every W^V follow. */
  readonly input: Linear;
  /** W^O */
  readonly output: Linear;
}

export interface CrossAttention extends MultiHead {
  /** Every head's W^K and then every W^V, applied to the encoder's output. */
  readonly memory: Linear;
}

export interface FeedForward {
  readonly inner: Linear;
  readonly outer: Linear;
}

/** Each norm is the one that follows its sub-layer. */
export interface EncoderLayer {
  readonly self: MultiHead;
  readonly selfNorm: Norm;
  readonly feedForward: FeedForward;
  readonly feedForwardNorm: Norm;
}

export interface DecoderLayer extends EncoderLayer {
  readonly cross: CrossAttention;
  readonly crossNorm: Norm;
}

export interface Stack<Layer> {
  /** Only with pre-norm, where the first sub-layer's input is normalised too. */
  readonly inputNorm?: Norm;
  readonly layers: readonly Layer[];
}

export interface Weights {
  /** [vocabSize, dModel]. In the paper, this and the next two are one matrix. */
  readonly embedding: Parameter;
  readonly sourceEmbedding: Parameter;
  readonly output: OutputLayer;
  /** [maxPositions, dModel], for source and target. Absent when the positions are sinusoids. */
  readonly learnedPositions?: Parameter;
  readonly encoder: Stack<EncoderLayer>;
  readonly decoder: Stack<DecoderLayer>;
}

export interface Declaration {
  readonly name: string;
  /** [columns] or [rows, columns] */
  readonly shape: readonly number[];
  readonly role: "embedding" | "positions" | "weight" | "bias" | "gain";
}

/** Builds the tree from what `declare` gives for each parameter. */
export function weightTree(config: ModelConfig, declare: (declaration: Declaration) => Parameter): Weights {
  const { vocabSize, sourceVocabSize, dModel, dFF, heads, dK, dV } = config;
  const linear = (name: string, inputs: number, outputs: number): Linear => ({
    weight: declare({ name: `${name}.weight`, shape: [outputs, inputs], role: "weight" }),
    bias: declare({ name: `${name}.bias`, shape: [outputs], role: "bias" }),
  });
  const norm = (name: string): Norm => ({
    gain: declare({ name: `${name}.gain`, shape: [dModel], role: "gain" }),
    bias: declare({ name: `${name}.bias`, shape: [dModel], role: "bias" }),
    epsilon: config.normEpsilon,
  });
  const multiHead = (name: string, projectedWidth: number): MultiHead => ({
    input: linear(`${name}.input`, dModel, projectedWidth),
    output: linear(`${name}.output`, heads * dV, dModel),
  });
  const encoderLayer = (name: string): EncoderLayer => ({
    self: multiHead(`${name}.self`, heads * dK + keyValueWidth(config)),
    selfNorm: norm(`${name}.selfNorm`),
    feedForward: {
      inner: linear(`${name}.feedForward.inner`, dModel, dFF),
      outer: linear(`${name}.feedForward.outer`, dFF, dModel),
    },
    feedForwardNorm: norm(`${name}.feedForwardNorm`),
  });
  const decoderLayer = (name: string): DecoderLayer => ({
    ...encoderLayer(name),
    cross: {
      ...multiHead(`${name}.cross`, heads * dK),
      memory: linear(`${name}.cross.memory`, dModel, keyValueWidth(config)),
    },
    crossNorm: norm(`${name}.crossNorm`),
  });
  const stack = <Layer>(name: string, depth: number, layer: (name: string) => Layer): Stack<Layer> => ({
    inputNorm: config.norm === "pre" ? norm(`${name}.inputNorm`) : undefined,
    layers: Array.from({ length: depth }, (_, i) => layer(`${name}.layers.${i}`)),
  });
  const positions: Declaration = { name: "learnedPositions", shape: [config.maxPositions, dModel], role: "positions" };
  const table = (name: string, size: number): Parameter => declare({ name, shape: [size, dModel], role: "embedding" });
  const embedding = table("embedding", vocabSize);

  return {
    embedding,
    sourceEmbedding: sourceVocabSize ? table("sourceEmbedding", sourceVocabSize) : embedding,
    output: {
      weight: config.tieOutput === false ? table("output.weight", vocabSize) : embedding,
      bias: config.logitBias ? declare({ name: "output.bias", shape: [vocabSize], role: "bias" }) : undefined,
    },
    learnedPositions: config.positions === "learned" ? declare(positions) : undefined,
    encoder: stack("encoder", config.encoderLayers, encoderLayer),
    decoder: stack("decoder", config.decoderLayers, decoderLayer),
  };
}
