import { describe, expect, it, vi } from "vitest";
import { checked } from "./checks.ts";
import { type Kernels, NO_DROPOUT } from "./kernels.ts";
import type { Indices, Matrix } from "./matrix.ts";

/** A native address, beyond 32 bits. */
const ADDRESS = 2 ** 46 + 4;

function matrix(rows: number, columns: number): Matrix {
  return { type: "float32", address: ADDRESS, rows, columns, stride: columns + 1 };
}

function indices(...rows: number[][]): Indices {
  return { ...matrix(rows.length, rows[0].length), type: "int32", values: Int32Array.from(rows.flat()) };
}

const dropout = NO_DROPOUT;
const embedding = { tokens: indices([-1], [6]), positions: indices([0], [4]), scale: 1, dropout };
const norm = { dropout, gain: matrix(1, 5), sum: matrix(3, 5), statistics: matrix(3, 2) };
const heads = { heads: 2, queries: matrix(3, 4), keys: matrix(5, 4), values: matrix(5, 6), out: matrix(3, 6) };
const spans = indices([0, 1, 0, 2], [1, 2, 2, 3]);
const attention = { ...heads, spans, causal: false, dropout, logSumExp: matrix(3, 2) };
const ssru = { x: matrix(3, 5), forget: matrix(3, 5), bias: matrix(1, 5), cells: matrix(3, 5) };
const scan = { ...ssru, positions: indices([0], [1], [0]) };

/** A sound call of each kernel, with every optional matrix present. */
const SOUND = {
  fill: { out: matrix(2, 3), value: 0 },
  blend: { out: matrix(2, 3), keep: 0, x: matrix(2, 3), weight: 1 },
  addColumnSums: { out: matrix(1, 3), x: matrix(2, 3) },
  sumOfSquares: { out: matrix(1, 1), x: matrix(1, 3) },
  multiply: { a: matrix(2, 3), b: matrix(3, 4), out: matrix(2, 4), bias: matrix(1, 4) },
  reluBackward: { gradient: matrix(2, 3), output: matrix(2, 3) },
  activate: { curve: "gelu", x: matrix(2, 3), factor: matrix(2, 3), out: matrix(2, 3) },
  activateBackward: {
    ...{ curve: "gelu", x: matrix(2, 3), factor: matrix(2, 3) },
    ...{ outGradient: matrix(2, 3), xGradient: matrix(2, 3), factorGradient: matrix(2, 3) },
  },
  embed: { ...embedding, table: matrix(7, 3), positionTable: matrix(5, 3), out: matrix(2, 3) },
  embedBackward: {
    ...embedding,
    outGradient: matrix(2, 3),
    tableGradient: matrix(7, 3),
    positionGradient: matrix(5, 3),
  },
  addNorm: { ...norm, residual: norm.sum, branch: norm.sum, bias: norm.gain, normed: norm.sum, epsilon: 1e-5 },
  addNormBackward: {
    ...norm,
    normedGradient: norm.sum,
    sumGradient: norm.sum,
    residualGradient: norm.sum,
    branchGradient: norm.sum,
    gainGradient: norm.gain,
    biasGradient: norm.gain,
  },
  attend: attention,
  attendBackward: {
    ...attention,
    outGradient: heads.out,
    queryGradient: heads.queries,
    keyGradient: heads.keys,
    valueGradient: heads.values,
  },
  ssruScan: { ...scan, out: ssru.x },
  ssruBackward: { ...scan, outGradient: ssru.x, xGradient: ssru.x, forgetGradient: ssru.x },
  ssruStep: { ...ssru, out: ssru.x, before: matrix(2, 5), parents: indices([1], [-1], [1]) },
  attendCache: { ...heads, keyRows: indices([0], [4], [1]), lists: indices([0, 2], [0, 2], [2, 1]) },
  scatterRows: { out: matrix(3, 4), rows: indices([2], [0]), x: matrix(2, 4) },
  crossEntropy: { logits: matrix(2, 7), targets: indices([0], [6]), smoothing: 0.1, losses: matrix(2, 2) },
  topTokens: {
    logits: matrix(2, 7),
    bans: matrix(1, 7),
    tokens: { ...matrix(2, 9), type: "int32" },
    logProbabilities: matrix(2, 9),
  },
  adam: {
    weights: matrix(1, 9),
    gradients: matrix(1, 9),
    mean: matrix(1, 9),
    variance: matrix(1, 9),
    squaredNorm: matrix(1, 1),
    clipNorm: Infinity,
    rate: 0.1,
    beta1: 0.9,
    beta2: 0.98,
    epsilon: 1e-9,
    step: 1,
  },
} satisfies Record<keyof Kernels, object>;

/** The kernels that take their arguments one by one. The rest take one object. */
const POSITIONAL = {
  fill: (a) => [a.out, a.value],
  blend: (a) => [a.out, a.keep, a.x, a.weight],
  scatterRows: (a) => [a.out, a.rows, a.x],
  addColumnSums: (a) => [a.out, a.x],
  sumOfSquares: (a) => [a.out, a.x],
  reluBackward: (a) => [a.gradient, a.output],
  activate: (a) => [a, a.out],
  embed: (a) => [a, a.table, a.positionTable, a.out],
  embedBackward: (a) => [a, a.outGradient, a.tableGradient, a.positionGradient],
};

function prepare(name: string, changes = {}) {
  const named = { ...SOUND[name], ...changes };
  const given = POSITIONAL[name]?.(named) ?? [named];
  const kernel = vi.fn();
  const kernels = checked({ [name]: kernel } as unknown as Kernels, "float32");
  return { call: () => kernels[name](...given), kernel, given };
}

function expectRefusal(name: string, changes: object, message: string) {
  const { call, kernel } = prepare(name, changes);
  expect(call, JSON.stringify(changes)).toThrow(RangeError);
  expect(call).toThrow(`${name}: ${message}`);
  expect(kernel).not.toHaveBeenCalled();
}

describe.each(Object.keys(SOUND))("%s", (name) => {
  const matrices = Object.entries<Matrix>(SOUND[name]).filter(([, value]) => value.address);

  it("passes a sound call on", () => {
    const { call, kernel, given } = prepare(name);
    call();
    expect(kernel.mock.calls.map((received) => received.slice(0, given.length))).toEqual([given]);
  });

  it("names any matrix that is not a sound view", () => {
    for (const [argument, sound] of matrices) {
      for (const fault of [
        { type: "float64" },
        { address: 0 },
        { address: ADDRESS + 2 },
        { address: Number.NaN },
        { rows: 0 },
        { columns: 0.5 },
        { stride: sound.columns - 1 },
      ]) {
        expectRefusal(name, { [argument]: { ...sound, ...fault } }, argument);
      }
    }
  });

  if (name === "fill") return;

  it("refuses any one matrix of another size", () => {
    for (const [argument, sound] of matrices) {
      const larger = { ...sound, rows: sound.rows + 1, columns: sound.columns + 1 };
      expectRefusal(name, { [argument]: larger }, "");
    }
  });
});

it.each([
  ["multiply", { transposeA: true, transposeB: true }, "transposeA excludes transposeB"],
  ["multiply", { accumulate: true }, "accumulate excludes a bias"],
  ["multiply", { accumulate: true, bias: undefined, activation: "relu" }, "accumulate excludes an activation"],
  ["multiply", { transposeA: true }, "b is [3, 4], not [2, 4]"],
  ["multiply", { transposeB: true }, "b is [3, 4], not [3, 3]"],
  ["embed", { tokens: indices([0], [7]) }, "tokens holds 7 in row 1, outside [-1, 7)"],
  ["embed", { tokens: indices([-2], [0]) }, "tokens holds -2"],
  ["embed", { tokens: { ...embedding.tokens, values: Int32Array.of(0) } }, "tokens has 1 values"],
  ["embed", { positions: indices([0], [5]) }, "positions holds 5"],
  ["embed", { positions: indices([-1], [0]) }, "positions holds -1"],
  ["embed", { dropout: { rate: 1, key: 0 } }, "dropout.rate is 1"],
  ["embedBackward", { tokens: indices([0], [7]) }, "tokens holds 7"],
  ["embedBackward", { positions: indices([0], [5]) }, "positions holds 5"],
  ["addNorm", { dropout: { rate: Number.NaN, key: 0 } }, "dropout.rate is NaN"],
  ["attend", { dropout: { rate: -0.1, key: 0 } }, "dropout.rate is -0.1"],
  ["attend", { heads: 3 }, "heads is 3"],
  ["attend", { heads: 4 }, "heads is 4"],
  ["attend", { causal: true }, "spans row 0 has 1 queries and 2 keys"],
  ["attend", { spans: indices([0, 3, 0, 0]) }, "spans row 0 has 3 queries and 0 keys"],
  ["attend", { spans: indices([0, 3, -1, 2]) }, "spans holds -1"],
  ["attend", { spans: indices([0, 3, 1, 5]) }, "spans row 0 needs 6 keys"],
  ["attend", { spans: indices([0, 1, 0, 2], [2, 1, 2, 3]) }, "spans row 1 starts at query 2, not 1"],
  ["attend", { spans: indices([0, 2, 0, 5]) }, "spans cover 2 queries, not 3"],
  ["attend", { spans: indices([0, 4, 0, 5]) }, "spans cover 4 queries, not 3"],
  ["attendBackward", { spans: indices([0, 1, 0, 2], [1, 2, 3, 2]) }, "spans row 1 starts at key 3, not 2"],
  ["attendBackward", { spans: indices([0, 3, 0, 4]) }, "spans cover 4 keys, not 5"],
  ["ssruScan", { positions: indices([1], [2], [0]) }, "positions start from 1"],
  ["ssruBackward", { positions: indices([1], [2], [0]) }, "positions start from 1"],
  ["ssruStep", { parents: indices([0], [2], [0]) }, "parents holds 2"],
  ["ssruStep", { parents: indices([0], [-2], [0]) }, "parents holds -2"],
  ["attendCache", { keyRows: indices([0], [1], [5]) }, "keyRows holds 5 in row 2"],
  ["attendCache", { lists: indices([0, 2], [0, 0], [2, 1]) }, "lists row 1 has 0 keys"],
  ["attendCache", { lists: indices([0, 2], [0, 2], [2, 2]) }, "lists row 2 has 2 keys from 2, of 3"],
  ["scatterRows", { rows: indices([3], [0]) }, "rows holds 3"],
  ["crossEntropy", { targets: indices([0], [7]) }, "targets holds 7"],
  ["crossEntropy", { targets: indices([-2], [0]) }, "targets holds -2"],
  ["crossEntropy", { smoothing: 1.5 }, "smoothing is 1.5"],
  ["adam", { step: 0 }, "step is 0"],
  ["adam", { clipNorm: 0 }, "clipNorm is 0"],
  ["adam", { beta2: 1 }, "beta2 is 1"],
])("refuses case %#, of %s", expectRefusal);

it.each([
  ["multiply", { a: matrix(3, 2), transposeA: true }],
  ["multiply", { b: matrix(4, 3), transposeB: true }],
  ["multiply", { accumulate: true, bias: undefined, activation: "none" }],
  ["embedBackward", { positions: indices([0], [900]), positionGradient: undefined }],
  ["attend", { spans: indices([0, 1, 3, 2], [1, 2, 1, 3]) }],
])("allows case %#, of %s", (name, changes) => {
  const { call, kernel } = prepare(name, changes);
  call();
  expect(kernel).toHaveBeenCalledOnce();
});
