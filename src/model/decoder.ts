import { allocateMatrix, write } from "../backends/backend.ts";
import { type Matrix, rowsOf } from "../backends/matrix.ts";
import { Arena, HEADROOM } from "../ops/arena.ts";
import { cachedAttention, keyValueWidth } from "../ops/attention.ts";
import { type OutputLayer, topTokens } from "../ops/output.ts";
import { packSentences, type Rows, spansOf } from "../ops/packing.ts";
import { ForgetfulPass, type Tensor } from "../ops/pass.ts";
import type { Candidates, Stepper } from "../search/stepper.ts";
import type { Transformer } from "./transformer.ts";

/** A logit with no probability. */
const LEFT_OUT = -1e30;

/** Runs the decoder a token at a time, keeping each layer's keys and values so that none is computed twice. */
export class CachedDecoder {
  private readonly batchArena: Arena;
  private readonly stepArena: Arena;
  /** By layer. Most batches fill under half, and since each cache stays in its place, the rest never takes real memory. */
  private readonly caches: Matrix[] = [];

  constructor(
    private readonly model: Transformer,
    private readonly bannedTokens: readonly number[],
  ) {
    this.batchArena = new Arena(model.backend);
    this.stepArena = new Arena(model.backend);
  }

  /** Encodes a batch, and ends the one before. `capacity` is the most rows that all steps together will have. */
  start(sources: readonly ArrayLike<number>[], capacity: number): Stepper {
    const { model, batchArena, stepArena } = this;
    batchArena.reset();
    model.weights.refresh();
    const packed = packSentences(new ForgetfulPass(batchArena), sources);
    const memory = model.encode(packed);
    this.reserveCaches(capacity);
    const layers = model.weights.decoder.layers.map((_, layer) => ({
      source: model.keysAndValues(memory, layer),
      cache: rowsOf(this.caches[layer], 0, capacity),
    }));
    const output = this.outputLayer();
    const bans = this.vectorWith(this.bannedTokens, -Infinity);
    return new Decoding(model, stepArena, packed.sentences, layers, output, bans);
  }

  /** Returns the working memory. The decoder can be used again. */
  dispose(): void {
    this.batchArena.dispose();
    this.stepArena.dispose();
    this.freeCaches();
  }

  private reserveCaches(capacity: number): void {
    const { backend, config } = this.model;
    if (this.caches.some(({ rows }) => rows < capacity)) this.freeCaches();
    while (this.caches.length < config.decoderLayers) {
      this.caches.push(allocateMatrix(backend, Math.ceil(HEADROOM * capacity), keyValueWidth(config), backend.working));
    }
  }

  private freeCaches(): void {
    for (const { address } of this.caches.splice(0)) this.model.backend.free(address);
  }

  /** Marian's start token is a row that was added after training, so its logit must take no share of the softmax. */
  private outputLayer(): OutputLayer {
    const { backend, weights, architecture, startToken } = this.model;
    const { weight, bias } = weights.output;
    if (architecture.learnStartToken || !this.bannedTokens.includes(startToken)) return weights.output;
    const value = this.vectorWith([startToken], LEFT_OUT);
    if (bias) backend.kernels.blend(value, 1, bias.value, 1);
    return { weight, bias: { value } };
  }

  /** [1, vocabulary]: 0 for all other tokens. */
  private vectorWith(tokens: readonly number[], value: number): Matrix {
    const values = new Float32Array(this.model.config.vocabSize);
    for (const token of tokens) values[token] = value;
    const vector = this.batchArena.reals(1, values.length);
    write(this.model.backend, vector, values);
    return vector;
  }
}

/** One batch being decoded. The caches only grow: reordering hypotheses moves row numbers, never keys or values. */
class Decoding implements Stepper {
  readonly startToken: number;
  private position = 0;
  private cacheRows = 0;
  /** [rows, position]: the cache rows that hold each hypothesis's past. */
  private history = new Int32Array(0);
  private sentenceOfRow: ArrayLike<number>;

  constructor(
    private readonly model: Transformer,
    private readonly arena: Arena,
    private readonly sources: readonly Rows[],
    private readonly layers: readonly { source: Tensor; cache: Matrix }[],
    private readonly output: OutputLayer,
    private readonly bans: Matrix,
  ) {
    this.startToken = model.startToken;
    this.sentenceOfRow = sources.map((_, sentence) => sentence);
  }

  step(tokens: Int32Array, parents: Int32Array, count: number): Candidates {
    const { model, arena, layers } = this;
    arena.reset();
    const pass = new ForgetfulPass(arena);
    this.follow(parents);
    const place = { firstRow: this.cacheRows, history: arena.indices(this.history, this.position + 1) };
    const positions = arena.indices(new Int32Array(tokens.length).fill(this.position));
    const spans = spansOf(pass, ...this.rowsBySentence());
    const top = model.decode({ pass, tokens: arena.indices(tokens), positions }, (layer) => ({
      past: (qkv) => cachedAttention(qkv, layers[layer].cache, model.blocks.scoring("decoder"), place),
      source: model.crossAttention(layers[layer].source, spans),
    }));
    this.position++;
    this.cacheRows += tokens.length;
    return topTokens(top, this.output, this.bans, count);
  }

  /** Gives each new row its parent's sentence and past, and then its own row of the cache. */
  private follow(parents: Int32Array): void {
    const length = this.position;
    const history = new Int32Array(parents.length * (length + 1));
    parents.forEach((parent, row) => {
      history.set(this.history.subarray(parent * length, (parent + 1) * length), row * (length + 1));
      history[row * (length + 1) + length] = this.cacheRows + row;
    });
    this.history = history;
    this.sentenceOfRow = parents.map((parent) => this.sentenceOfRow[parent]);
  }

  /** A sentence's hypotheses are neighbouring queries over its one set of keys and values. */
  private rowsBySentence(): [queries: Rows[], keys: Rows[]] {
    const { sentenceOfRow } = this;
    const queries: Rows[] = [];
    const keys: Rows[] = [];
    for (let first = 0, end = 0; first < sentenceOfRow.length; first = end) {
      while (sentenceOfRow[end] === sentenceOfRow[first]) end++;
      queries.push({ first, count: end - first });
      keys.push(this.sources[sentenceOfRow[first]]);
    }
    return [queries, keys];
  }
}
