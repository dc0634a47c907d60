/**
 * The model of "Attention Is All You Need" (Vaswani et al., 2017). Section numbers are the paper's.
 *
 * A tensor has one row for each token of a batch, sentence after sentence. This one definition serves training
 * and decoding, on every device.
 */
import { allocateMatrix, type Backend, write } from "../backends/backend.ts";
import type { Curve } from "../backends/kernels.ts";
import type { Indices } from "../backends/matrix.ts";
import { attention } from "../ops/attention.ts";
import { embed, ZERO_TOKEN } from "../ops/embedding.ts";
import { linear } from "../ops/linear.ts";
import { addAndNorm, type Norm } from "../ops/norm.ts";
import { type PackedSentences, spansOf, type Tokens } from "../ops/packing.ts";
import type { Parameter, Tensor } from "../ops/pass.ts";
import type { ModelConfig } from "./config.ts";
import type { DeviceWeights } from "./layout.ts";
import type { DecoderLayer, EncoderLayer, FeedForward, MultiHead } from "./weights.ts";

/**
 * 3.2.1: Attention(Q, K, V) = softmax(Q K^T / sqrt(d_k)) V, for all heads at once.
 * It is given a layer's projection, and knows which keys each query may see.
 */
export type Attend = (projected: Tensor) => Tensor;

/** How a decoder layer sees the target so far, and the source. */
export interface DecoderView {
  readonly past: Attend;
  readonly source: Attend;
}

/** What passes between sub-layers: the next one's input, and what its output is added to. */
interface Stream {
  readonly input: Tensor;
  readonly residual: Tensor;
}

/** 3.2.2: MultiHead(Q, K, V) = Concat(head_1, ..., head_h) W^O, with head_i = Attention(Q W_i^Q, K W_i^K, V W_i^V) */
const multiHead = (x: Tensor, w: MultiHead, attend: Attend): Tensor => linear(attend(linear(x, w.input)), w.output);

/** 3.3: FFN(x) = max(0, x W_1 + b_1) W_2 + b_2 */
const feedForward = (x: Tensor, w: FeedForward, activation: Curve = "relu"): Tensor =>
  linear(linear(x, w.inner, activation), w.outer);

/** 3.5: PE(pos, 2i) = sin(pos / 10000^(2i / d_model)), and PE(pos, 2i + 1) is the cosine. */
export function sinusoids({ maxPositions, dModel, positions }: ModelConfig): Float64Array {
  const table = new Float64Array(maxPositions * dModel);
  for (let dimension = 0; dimension < dModel; dimension++) {
    const wave = dimension % 2 === 0 ? Math.sin : Math.cos;
    const slowness = 10000 ** ((dimension - (dimension % 2)) / dModel);
    const column = positions === "sinusoidal-halves" ? columnInHalves(dimension, dModel) : dimension;
    for (let position = 0; position < maxPositions; position++)
      table[position * dModel + column] = wave(position / slowness);
  }
  return table;
}

/** Where a dimension of the paper's sinusoids lies when all the sines come first. */
export const columnInHalves = (dimension: number, dModel: number): number =>
  (dimension >> 1) + (dimension % 2) * Math.ceil(dModel / 2);

export class Transformer {
  /** The decoder's first input. By default it is a zero vector, as in Marian, so the vocabulary needs no such token. */
  readonly startToken: number;
  private readonly positions: Parameter;

  constructor(
    readonly backend: Backend,
    readonly config: ModelConfig,
    readonly weights: DeviceWeights,
  ) {
    this.startToken = config.startToken ?? ZERO_TOKEN;
    this.positions = weights.learnedPositions ?? { value: allocateMatrix(backend, config.maxPositions, config.dModel) };
    if (!weights.learnedPositions) write(backend, this.positions.value, sinusoids(config));
  }

  /**
   * Figure 1, whole: the decoder's output for every target position at once, as in training.
   * 3.4: times the transposed embedding matrix, it gives the logits (see ops/output.ts).
   */
  forward(source: PackedSentences, shiftedTarget: PackedSentences): Tensor {
    const memory = this.encode(source);
    const past = this.selfAttention(shiftedTarget, { causal: true });
    const spans = spansOf(source.pass, shiftedTarget.sentences, source.sentences);
    return this.decode(shiftedTarget, (layer) => ({
      past,
      source: this.crossAttention(this.keysAndValues(memory, layer), spans),
    }));
  }

  /** 3.1: the encoder stack. [source tokens, d_model] */
  encode(source: PackedSentences): Tensor {
    const { inputNorm, layers } = this.weights.encoder;
    const everywhere = this.selfAttention(source, { causal: false });
    const entered = this.enter(source, this.weights.sourceEmbedding, inputNorm);
    return layers.reduce((x, w) => this.encoderLayer(x, w, everywhere), entered).input;
  }

  /** 3.1: the decoder stack. [target tokens, d_model] */
  decode(target: Tokens, viewOf: (layer: number) => DecoderView): Tensor {
    const { inputNorm, layers } = this.weights.decoder;
    const entered = this.enter(target, this.weights.embedding, inputNorm);
    return layers.reduce((y, w, layer) => this.decoderLayer(y, w, viewOf(layer)), entered).input;
  }

  private encoderLayer(x: Stream, w: EncoderLayer, everywhere: Attend): Stream {
    x = this.sublayer(x, w.selfNorm, (h) => multiHead(h, w.self, everywhere));
    return this.sublayer(x, w.feedForwardNorm, (h) => feedForward(h, w.feedForward, this.config.activation));
  }

  private decoderLayer(y: Stream, w: DecoderLayer, { past, source }: DecoderView): Stream {
    y = this.sublayer(y, w.selfNorm, (h) => multiHead(h, w.self, past));
    y = this.sublayer(y, w.crossNorm, (h) => multiHead(h, w.cross, source));
    return this.sublayer(y, w.feedForwardNorm, (h) => feedForward(h, w.feedForward, this.config.activation));
  }

  /**
   * 3.1 and 5.4: LayerNorm(x + Dropout(Sublayer(x))).
   * Pre-norm differs in one thing: the residual path carries the sum on, and only the next input is normalised.
   */
  private sublayer(x: Stream, norm: Norm, apply: (input: Tensor) => Tensor): Stream {
    const { sum, normed } = addAndNorm(x.residual, apply(x.input), norm, this.config.dropout);
    return { input: normed, residual: this.config.norm === "post" ? normed : sum };
  }

  /** 3.4, 3.5 and 5.4: Dropout(sqrt(d_model) * Embedding(token) + PE(position)) */
  private enter(tokens: Tokens, table: Parameter, preNorm: Norm | undefined): Stream {
    const { dModel, dropout, scaleEmbedding = true } = this.config;
    const x = embed(
      tokens,
      { tokens: table, positions: this.positions },
      scaleEmbedding ? Math.sqrt(dModel) : 1,
      dropout,
    );
    if (!preNorm) return { input: x, residual: x };
    const { sum, normed } = addAndNorm(x, undefined, preNorm, 0);
    return { input: normed, residual: sum };
  }

  /** 3.2.3: each token sees its own sentence; under the causal mask, only up to itself. */
  private selfAttention({ pass, sentences }: PackedSentences, { causal }: { causal: boolean }): Attend {
    const spans = spansOf(pass, sentences, sentences);
    return (qkv) => attention(qkv, qkv, this.config, { spans, causal }, this.config.attentionDropout);
  }

  /** 3.2.3: the queries come from the decoder, and the keys and values from the encoder's output. */
  crossAttention(keysAndValues: Tensor, spans: Indices): Attend {
    return (q) => attention(q, keysAndValues, this.config, { spans, causal: false }, this.config.attentionDropout);
  }

  /** What one decoder layer reads of the encoder's output. */
  keysAndValues(memory: Tensor, layer: number): Tensor {
    return linear(memory, this.weights.decoder.layers[layer].cross.memory);
  }
}
