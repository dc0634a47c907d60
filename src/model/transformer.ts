/**
 * The model of "Attention Is All You Need" (Vaswani et al., 2017). Section numbers are the paper's.
 *
 * A tensor has one row for each token of a batch, sentence after sentence. This one definition serves training
 * and decoding, on every device. Other models replace some of its blocks: see variants/.
 */
import type { Backend } from "../backends/backend.ts";
import type { Indices } from "../backends/matrix.ts";
import { attention } from "../ops/attention.ts";
import { embed, ZERO_TOKEN } from "../ops/embedding.ts";
import { linear } from "../ops/linear.ts";
import { addAndNorm, type Norm } from "../ops/norm.ts";
import { type PackedSentences, spansOf, type Tokens } from "../ops/packing.ts";
import type { Parameter, Tensor } from "../ops/pass.ts";
import { type Architecture, architectureOf } from "./architecture.ts";
import type { Blocks, Materials, StackName } from "./blocks.ts";
import type { ModelConfig } from "./config.ts";
import type { DeviceWeights } from "./layout.ts";
import { fixedPositions, type Waves } from "./sinusoids.ts";
import { withVariants } from "./variants/all.ts";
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
const feedForward = (x: Tensor, w: FeedForward): Tensor => linear(linear(x, w.inner, "relu"), w.outer);

/** 3.5: PE(pos, 2i) = sin(pos / 10000^(2i / d_model)), and PE(pos, 2i + 1) is the cosine. */
export const sinusoid: Waves = (position, dimension, dModel) =>
  (dimension % 2 === 0 ? Math.sin : Math.cos)(position / 10000 ** ((dimension - (dimension % 2)) / dModel));

function papersBlocks({ backend, config, architecture, weights }: Materials): Blocks {
  const { dModel, heads, dK, dV, dropout } = config;
  const sinusoids = fixedPositions(backend, config, sinusoid);
  const tables = { encoder: weights.sourceEmbedding, decoder: weights.embedding };
  const scale = architecture.scaleEmbedding ? Math.sqrt(dModel) : 1;
  return {
    positions: () => weights.learnedPositions ?? sinusoids(),
    /** 3.4, 3.5 and 5.4: Dropout(sqrt(d_model) * Embedding(token) + PE(position)) */
    embed: (tokens, stack, positions) => embed(tokens, { tokens: tables[stack], positions }, scale, dropout),
    scoring: () => ({ heads, dK, dV }),
    past: (masked) => masked,
    lookBack: multiHead,
    feedForward,
    leave: (y) => y,
  };
}

export class Transformer {
  readonly architecture: Architecture;
  readonly blocks: Blocks;
  /** The decoder's first input. By default it is a zero vector, as in Marian, so the vocabulary needs no such token. */
  readonly startToken: number;
  private readonly positions: Readonly<Record<StackName, Parameter | undefined>>;

  constructor(
    readonly backend: Backend,
    readonly config: ModelConfig,
    readonly weights: DeviceWeights,
  ) {
    this.architecture = architectureOf(config);
    this.blocks = withVariants(papersBlocks(this), this);
    this.startToken = this.architecture.startToken ?? ZERO_TOKEN;
    this.positions = { encoder: this.blocks.positions("encoder"), decoder: this.blocks.positions("decoder") };
  }

  /**
   * Figure 1, whole: the decoder's output for every target position at once, as in training.
   * 3.4: times the transposed embedding matrix, it gives the logits (see ops/output.ts).
   */
  forward(source: PackedSentences, shiftedTarget: PackedSentences): Tensor {
    const memory = this.encode(source);
    const masked = this.selfAttention(shiftedTarget, "decoder");
    const spans = spansOf(source.pass, shiftedTarget.sentences, source.sentences);
    return this.decode(shiftedTarget, (layer) => ({
      past: this.blocks.past(masked, shiftedTarget, layer),
      source: this.crossAttention(this.keysAndValues(memory, layer), spans),
    }));
  }

  /** 3.1: the encoder stack. [source tokens, d_model] */
  encode(source: PackedSentences): Tensor {
    const { layers } = this.weights.encoder;
    const everywhere = this.selfAttention(source, "encoder");
    return layers.reduce((x, w) => this.encoderLayer(x, w, everywhere), this.enter(source, "encoder")).input;
  }

  /** 3.1: the decoder stack. [target tokens, d_model] */
  decode(target: Tokens, viewOf: (layer: number) => DecoderView): Tensor {
    const { layers } = this.weights.decoder;
    const top = layers.reduce((y, w, layer) => this.decoderLayer(y, w, viewOf(layer)), this.enter(target, "decoder"));
    return this.blocks.leave(top.input);
  }

  private encoderLayer(x: Stream, w: EncoderLayer, everywhere: Attend): Stream {
    x = this.sublayer(x, w.selfNorm, (h) => multiHead(h, w.self, everywhere));
    return this.sublayer(x, w.feedForwardNorm, (h) => this.blocks.feedForward(h, w.feedForward));
  }

  private decoderLayer(y: Stream, w: DecoderLayer, { past, source }: DecoderView): Stream {
    y = this.sublayer(y, w.selfNorm, (h) => this.blocks.lookBack(h, w.self, past));
    y = this.sublayer(y, w.crossNorm, (h) => multiHead(h, w.cross, source));
    return this.sublayer(y, w.feedForwardNorm, (h) => this.blocks.feedForward(h, w.feedForward));
  }

  /**
   * 3.1 and 5.4: LayerNorm(x + Dropout(Sublayer(x))).
   * Pre-norm differs in one thing: the residual path carries the sum on, and only the next input is normalised.
   */
  private sublayer(x: Stream, norm: Norm, apply: (input: Tensor) => Tensor): Stream {
    const { sum, normed } = addAndNorm(x.residual, apply(x.input), norm, this.config.dropout);
    return { input: normed, residual: this.architecture.norm === "post" ? normed : sum };
  }

  private enter(tokens: Tokens, stack: StackName): Stream {
    const x = this.blocks.embed(tokens, stack, this.positions[stack]);
    const preNorm = this.weights[stack].inputNorm;
    if (!preNorm) return { input: x, residual: x };
    const { sum, normed } = addAndNorm(x, undefined, preNorm, 0);
    return { input: normed, residual: sum };
  }

  /** 3.2.3: each token sees its own sentence; in the decoder, only up to itself. */
  private selfAttention({ pass, sentences }: PackedSentences, stack: StackName): Attend {
    const visibility = { spans: spansOf(pass, sentences, sentences), causal: stack === "decoder" };
    return (qkv) => attention(qkv, qkv, this.blocks.scoring(stack), visibility, this.config.attentionDropout);
  }

  /** 3.2.3: the queries come from the decoder, and the keys and values from the encoder's output. */
  crossAttention(keysAndValues: Tensor, spans: Indices): Attend {
    const scoring = this.blocks.scoring("cross");
    return (q) => attention(q, keysAndValues, scoring, { spans, causal: false }, this.config.attentionDropout);
  }

  /** What one decoder layer reads of the encoder's output. */
  keysAndValues(memory: Tensor, layer: number): Tensor {
    return linear(memory, this.weights.decoder.layers[layer].cross.memory);
  }
}
