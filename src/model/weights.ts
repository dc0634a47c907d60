/** The tree of parameters, and their names in a saved model. */
import { keyValueWidth } from "../ops/attention.ts";
import type { Linear } from "../ops/linear.ts";
import type { Norm } from "../ops/norm.ts";
import type { OutputLayer } from "../ops/output.ts";
import type { Parameter } from "../ops/pass.ts";
import { architectureOf } from "./architecture.ts";
import type { ModelConfig } from "./config.ts";
import { FAIRSEQ_FIRST_POSITION } from "./variants/sinusoids-in-halves.ts";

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

/** What variants/ssru.ts has in place of the decoder's self-attention. */
export interface Recurrence {
  /** W and then W_f, as one product. It has no bias, because W has none. */
  readonly input: Linear;
  /** b_f */
  readonly forgetBias?: Parameter;
}

export interface FeedForward {
  readonly inner: Linear;
  readonly outer: Linear;
}

/** Each norm is the one that follows its sub-layer. */
export interface EncoderLayer<Self = MultiHead> {
  readonly self: Self;
  readonly selfNorm: Norm;
  readonly feedForward: FeedForward;
  readonly feedForwardNorm: Norm;
}

export interface DecoderLayer extends EncoderLayer<MultiHead | Recurrence> {
  readonly cross: CrossAttention;
  readonly crossNorm: Norm;
}

export interface Stack<Layer> {
  /** Only with pre-norm, where the first sub-layer's input is normalised too. */
  readonly inputNorm?: Norm;
  /** These three are absent in the paper: variants/ says what each is for. */
  readonly embeddingNorm?: Norm;
  readonly positions?: Parameter;
  readonly distances?: Parameter;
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
  readonly role: "embedding" | "positions" | "distances" | "weight" | "bias" | "gain";
}

/** Builds the tree from what `declare` gives for each parameter. */
export function weightTree(config: ModelConfig, declare: (declaration: Declaration) => Parameter): Weights {
  const { vocabSize, dModel, dFF, heads, dK, dV, maxPositions } = config;
  const architecture = architectureOf(config);
  const { sourceVocabSize, positions } = architecture;
  const bias = (name: string, width: number): Parameter | undefined =>
    architecture.biases ? declare({ name: `${name}.bias`, shape: [width], role: "bias" }) : undefined;
  const weight = (name: string, inputs: number, outputs: number): Parameter =>
    declare({ name: `${name}.weight`, shape: [outputs, inputs], role: "weight" });
  const linear = (name: string, inputs: number, outputs: number): Linear => ({
    weight: weight(name, inputs, outputs),
    bias: bias(name, outputs),
  });
  const norm = (name: string): Norm => ({
    gain: declare({ name: `${name}.gain`, shape: [dModel], role: "gain" }),
    bias: bias(name, dModel),
    epsilon: architecture.normEpsilon,
    rms: architecture.rmsNorm,
  });
  const multiHead = (name: string, projectedWidth: number): MultiHead => ({
    input: linear(`${name}.input`, dModel, projectedWidth),
    output: linear(`${name}.output`, heads * dV, dModel),
  });
  const selfAttention = (name: string): MultiHead => multiHead(name, heads * dK + keyValueWidth(config));
  const recurrence = (name: string): Recurrence => ({
    input: { weight: weight(`${name}.input`, dModel, 2 * dModel) },
    forgetBias: bias(`${name}.forget`, dModel),
  });
  const layerWith = <Self>(name: string, self: (name: string) => Self): EncoderLayer<Self> => ({
    self: self(`${name}.self`),
    selfNorm: norm(`${name}.selfNorm`),
    feedForward: {
      inner: linear(`${name}.feedForward.inner`, dModel, architecture.gated ? 2 * dFF : dFF),
      outer: linear(`${name}.feedForward.outer`, dFF, dModel),
    },
    feedForwardNorm: norm(`${name}.feedForwardNorm`),
  });
  const encoderLayer = (name: string): EncoderLayer => layerWith(name, selfAttention);
  const decoderLayer = (name: string): DecoderLayer => ({
    ...layerWith<DecoderLayer["self"]>(name, architecture.ssru ? recurrence : selfAttention),
    cross: {
      ...multiHead(`${name}.cross`, heads * dK),
      memory: linear(`${name}.cross.memory`, dModel, keyValueWidth(config)),
    },
    crossNorm: norm(`${name}.crossNorm`),
  });
  const positionTable = (name: string, rows: number): Parameter =>
    declare({ name, shape: [rows, dModel], role: "positions" });
  const distanceTable = (name: string): Parameter =>
    declare({ name, shape: [architecture.distanceBuckets, heads], role: "distances" });
  const stack = <Layer>(name: string, depth: number, layer: (name: string) => Layer): Stack<Layer> => ({
    inputNorm: architecture.norm === "pre" ? norm(`${name}.inputNorm`) : undefined,
    embeddingNorm: architecture.embeddingNorm ? norm(`${name}.embeddingNorm`) : undefined,
    positions:
      positions === "learned-per-stack"
        ? positionTable(`${name}.positions`, FAIRSEQ_FIRST_POSITION + maxPositions)
        : undefined,
    distances: positions === "relative" ? distanceTable(`${name}.distances`) : undefined,
    layers: Array.from({ length: depth }, (_, i) => layer(`${name}.layers.${i}`)),
  });
  const table = (name: string, size: number): Parameter => declare({ name, shape: [size, dModel], role: "embedding" });
  const embedding = table("embedding", vocabSize);

  return {
    embedding,
    sourceEmbedding: sourceVocabSize ? table("sourceEmbedding", sourceVocabSize) : embedding,
    output: {
      weight: architecture.tieOutput ? embedding : table("output.weight", vocabSize),
      bias: architecture.logitBias ? declare({ name: "output.bias", shape: [vocabSize], role: "bias" }) : undefined,
    },
    learnedPositions: positions === "learned" ? positionTable("learnedPositions", maxPositions) : undefined,
    encoder: stack("encoder", config.encoderLayers, encoderLayer),
    decoder: stack("decoder", config.decoderLayers, decoderLayer),
  };
}
