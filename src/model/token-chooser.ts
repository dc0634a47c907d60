import { allocateMatrix, read, write } from "../backends/backend.ts";
import type { Indices, Matrix } from "../backends/matrix.ts";
import type { CommonTokens, PackedKernels, PackedMatrix, TokenList } from "../backends/packed.ts";
import { type OutputLayer, topTokens } from "../ops/output.ts";
import type { Tensor } from "../ops/pass.ts";
import type { Candidates } from "../search/candidates.ts";
import type { Transformer } from "./transformer.ts";

/** A logit with no probability. */
const LEFT_OUT = -1e30;

/** Both are ascending. A typed array's `filter` is many times slower. */
function without(tokens: Int32Array, part: Int32Array): Int32Array {
  const rest = new Int32Array(tokens.length);
  let count = 0;
  for (let i = 0, next = 0; i < tokens.length; i++) {
    if (next < part.length && tokens[i] === part[next]) next++;
    else rest[count++] = tokens[i];
  }
  return rest.subarray(0, count);
}

/** The output layer as decoding uses it: with banned tokens, and on a CPU with shortlists. */
export class TokenChooser {
  private readonly held = new Set<Matrix>();
  private ready?: { readonly layer: OutputLayer; readonly bans: Matrix };
  private common?: CommonTokens;
  /** Copies of the layer's weights, which outlast `dispose`. */
  private byRows?: PackedMatrix;
  private commonWeights?: PackedMatrix;

  /** `commonTokens` are ascending, and each list has them and more. */
  constructor(
    private readonly model: Transformer,
    private readonly bannedTokens: readonly number[],
    private readonly commonTokens: Int32Array = new Int32Array(),
  ) {}

  /** Puts a sentence's tokens on the device. A GPU is as fast with the whole vocabulary, so it takes none. */
  list(tokens: Int32Array | undefined): Indices | undefined {
    const [kernels, weights] = [this.model.backend.packed, this.model.weights.output.weight.packed];
    if (!tokens || !kernels || !weights) return undefined;
    this.byRows ??= kernels.byRows(weights);
    if (this.commonTokens.length === 0) return this.indices(tokens);
    this.common ??= this.commonPart(kernels, weights);
    return this.indices(without(tokens, this.commonTokens));
  }

  release(list: Indices | undefined): void {
    if (list && this.held.delete(list)) this.model.backend.free(list.address);
  }

  /** The lists are those of the last rows. */
  choose(top: Tensor, count: number, lists: readonly TokenList[]): Candidates {
    const { layer, bans } = this.prepared();
    return topTokens(top, layer, bans, count, this.byRows && { weights: this.byRows, lists, common: this.common });
  }

  /** They last until `dispose`. */
  prepared(): { readonly layer: OutputLayer; readonly bans: Matrix } {
    this.ready ??= { layer: this.outputLayer(), bans: this.vectorWith(this.bannedTokens, -Infinity) };
    return this.ready;
  }

  /** Ends every list. It can be used again. */
  dispose(): void {
    for (const { address } of this.held) this.model.backend.free(address);
    this.held.clear();
    this.ready = undefined;
    this.common = undefined;
  }

  private commonPart(kernels: PackedKernels, weights: PackedMatrix): CommonTokens {
    const { backend } = this.model;
    const { layer, bans } = this.prepared();
    const tokens = this.indices(this.commonTokens);
    const partOf = (vector: Matrix): Matrix => {
      const values = read(backend, vector);
      return this.hold(
        allocateMatrix(backend, 1, tokens.columns),
        Float32Array.from(this.commonTokens, (token) => values[token]),
      );
    };
    this.commonWeights ??= kernels.pick(weights, tokens);
    return { tokens, weights: this.commonWeights, bias: layer.bias && partOf(layer.bias.value), bans: partOf(bans) };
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
    return this.hold(allocateMatrix(this.model.backend, 1, values.length), values);
  }

  private indices(values: Int32Array): Indices {
    return this.hold({ ...allocateMatrix(this.model.backend, 1, values.length, "int32"), values }, values);
  }

  private hold<Held extends Matrix>(matrix: Held, values: ArrayLike<number>): Held {
    this.held.add(matrix);
    write(this.model.backend, matrix, values);
    return matrix;
  }
}
