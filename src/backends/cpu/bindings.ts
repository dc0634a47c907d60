import { checked } from "../checks.ts";
import {
  type Attention,
  type CacheAttention,
  CURVES,
  correctedAdam,
  type Dropout,
  type Embedding,
  type Heads,
  type Kernels,
  type Ssru,
} from "../kernels.ts";
import type { Matrix } from "../matrix.ts";

/** No kernel takes more doubles than this. */
export const ARGUMENT_SLOTS = 64;

/** What the kernels' fixed working memory holds: see team.h and attention.h. */
const MOST_KEYS = 8192;
const MOST_COLUMNS = 2 ** 18;

/** Runs the C++ kernel of this name on the first arguments in `slots`. */
type RunKernel = (name: string, slots: Float64Array) => void;

/** An absent matrix is `undefined`. */
export type Argument = number | boolean | Matrix | undefined;

export interface CallKernel {
  (name: string, ...values: Argument[]): void;
  /** See `Backend.together`. */
  together<Result>(work: () => Result): Result;
}

const dropoutArguments = ({ rate, key }: Dropout): Argument[] => [rate, key >>> 0];

export function embeddingArguments({ tokens, positions, scale, dropout }: Embedding): Argument[] {
  return [tokens, positions, scale, ...dropoutArguments(dropout)];
}

/** A scale of 0 stands for 1 / sqrt(dK). */
function headArguments({ heads, queries, keys, values, scale = 0, distanceBias }: Heads): Argument[] {
  return [heads, queries, keys, values, scale, distanceBias?.table, distanceBias?.buckets];
}

function attentionArguments(a: Attention): Argument[] {
  for (let span = 0; span < a.spans.rows; span++) checkAtMost(a.spans.values[4 * span + 3], MOST_KEYS, "keys");
  return [...headArguments(a), a.spans, a.causal, ...dropoutArguments(a.dropout), a.out, a.logSumExp];
}

const ssruArguments = ({ x, forget, bias, cells }: Omit<Ssru, "out">): Argument[] => [x, forget, bias, cells];
export function cacheArguments(a: CacheAttention): Argument[] {
  for (let row = 0; row < a.lists.rows; row++) checkAtMost(a.lists.values[2 * row + 1], MOST_KEYS, "keys");
  return [...headArguments(a), a.out, a.keyRows, a.lists];
}

function checkAtMost(count: number, limit: number, what: string): void {
  if (count > limit) throw new RangeError(`The CPU kernels take at most ${limit} ${what}, not ${count}`);
}

/** As kernels/cpu/arguments.h reads them. */
function writeArguments(slots: Float64Array, values: readonly Argument[]): void {
  let next = 0;
  for (const value of values) {
    if (typeof value === "number" || typeof value === "boolean") {
      slots[next++] = Number(value);
    } else {
      slots[next++] = value?.address ?? 0;
      slots[next++] = value?.rows ?? 0;
      slots[next++] = value?.columns ?? 0;
      slots[next++] = value?.stride ?? 0;
    }
  }
}

export function callerOf(run: RunKernel): CallKernel {
  const slots: Float64Array[] = [];
  let held: string[] | undefined;
  function call(name: string, ...values: Argument[]): void {
    const place = held ? held.push(name) - 1 : 0;
    slots[place] ??= new Float64Array(ARGUMENT_SLOTS);
    writeArguments(slots[place], values);
    if (!held) run(name, slots[place]);
  }
  function together<Result>(work: () => Result): Result {
    const names: string[] = [];
    held = names;
    try {
      const result = work();
      for (let i = 0; i < names.length; i++) run(names[i], slots[i]);
      return result;
    } finally {
      held = undefined;
    }
  }
  return Object.assign(call, { together });
}

/** The kernel contract, for the native and WebAssembly builds. */
export function bindKernels(call: CallKernel): Kernels {
  const kernels: Kernels = {
    fill: (out, value) => call("fill", out, value),
    blend: (out, keep, x, weight) => call("blend", out, x, keep, weight),
    scatterRows: (out, rows, x) => call("scatter_rows", out, rows, x),
    addColumnSums(out, x) {
      checkAtMost(x.columns, MOST_COLUMNS, "columns");
      call("add_column_sums", out, x);
    },
    sumOfSquares: (out, x) => call("sum_of_squares", out, x),
    multiply({ a, transposeA = false, b, transposeB = false, out, accumulate = false, bias, activation }) {
      call("multiply", a, transposeA, b, transposeB, out, accumulate, bias, activation === "relu");
    },
    reluBackward: (gradient, output) => call("relu_backward", gradient, output),
    activate: ({ curve, x, factor }, out) => call("activate", CURVES.indexOf(curve), x, factor, out),
    activateBackward({ curve, x, factor, outGradient, xGradient, factorGradient }) {
      call("activate_backward", CURVES.indexOf(curve), x, factor, outGradient, xGradient, factorGradient);
    },
    embed: (embedding, ...matrices) => call("embed", ...embeddingArguments(embedding), ...matrices),
    embedBackward(embedding, outGradient, tableGradient, positionGradient) {
      call("embed_backward", ...embeddingArguments(embedding), outGradient, tableGradient, positionGradient);
    },
    addNorm(n) {
      const rows = [n.residual, n.branch, n.sum, n.normed, n.statistics];
      call("add_norm", ...rows, n.gain, n.bias, ...dropoutArguments(n.dropout), n.epsilon, n.rms === true);
    },
    addNormBackward(n) {
      checkAtMost(n.sum.columns, MOST_COLUMNS, "columns");
      const rows = [n.sum, n.statistics, n.normedGradient, n.sumGradient, n.residualGradient, n.branchGradient];
      const vectors = [n.gain, n.gainGradient, n.biasGradient];
      call("add_norm_backward", ...rows, ...vectors, ...dropoutArguments(n.dropout), n.rms === true);
    },
    attend: (a) => call("attend", ...attentionArguments(a)),
    attendBackward(a) {
      const gradients = [a.outGradient, a.queryGradient, a.keyGradient, a.valueGradient, a.biasShares];
      call("attend_backward", ...attentionArguments(a), ...gradients);
    },
    ssruScan: (s) => call("ssru_scan", ...ssruArguments(s), s.out, s.positions),
    ssruBackward(s) {
      call("ssru_backward", ...ssruArguments(s), s.outGradient, s.xGradient, s.forgetGradient, s.positions);
    },
    ssruStep: (s) => call("ssru_step", ...ssruArguments(s), s.out, s.before, s.parents),
    attendCache: (a) => call("attend_cache", ...cacheArguments(a)),
    crossEntropy({ logits, targets, losses, smoothing, gradientScale }) {
      call("cross_entropy", logits, targets, losses, smoothing, gradientScale !== undefined, gradientScale ?? 0);
    },
    topTokens: (t) => call("top_tokens", t.logits, t.bans, t.tokens, t.logProbabilities),
    adam(u) {
      const { stepSize, epsilon } = correctedAdam(u);
      const state = [u.weights, u.gradients, u.mean, u.variance, u.squaredNorm];
      call("adam", ...state, u.clipNorm, 1 - u.beta1, 1 - u.beta2, stepSize, epsilon);
    },
  };
  return checked(kernels, "float32");
}
