import type { Attention, Heads } from "../../../src/backends/kernels.ts";
import { columnsOf, type Matrix } from "../../../src/backends/matrix.ts";
import { casesOf, crossed } from "../harness.ts";
import type { Accuracy, Stage } from "../stage.ts";
import { dropoutAt, tabulate } from "./shapes.ts";

interface HeadOptions {
  readonly heads: number;
  readonly dK: number;
  readonly dV: number;
  /** Multiplies the queries and keys, so that the scores grow with its square. */
  readonly size?: number;
  readonly scale?: number;
  /** Of a distance bias, if there is one. */
  readonly reach?: number;
}

interface Options extends HeadOptions {
  /** The number of queries in each span. */
  readonly queries: readonly number[];
  /** The number of keys in each span; by default, of queries. */
  readonly keys?: readonly number[];
  /** Each span's first key; by default they follow one another. */
  readonly firstKeys?: readonly number[];
  readonly causal?: boolean;
  readonly dropout?: number;
  /** The queries, keys and values are columns of one matrix, and so are their gradients. */
  readonly fused?: boolean;
}

const HEADS: HeadOptions[] = [
  [1, 1, 1],
  [3, 5, 3],
  [2, 4, 8],
  [4, 8, 4],
  [2, 16, 16],
  [2, 15, 17],
  [2, 32, 32],
  [1, 33, 7],
  [2, 64, 64],
  [1, 9, 129],
  [1, 130, 65],
].map(([heads, dK, dV]) => ({ heads, dK, dV }));

const SMALL = { heads: 2, dK: 8, dV: 5 };
const MANY_LENGTHS = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 1];
const MASKS = [{}, { causal: true }, { dropout: 0.3 }, { causal: true, dropout: 0.1 }];

/** In bfloat16, a GPU gives such heads to its tensor cores, 16 queries and 16 keys at a time. */
const suitsTensorCores = ({ dK, dV }: HeadOptions): boolean => dK % 32 === 0 && dV % 32 === 0 && dK <= 128 && dV <= 128;

const TILED = { heads: 1, dK: 32, dV: 32 };
const ROUND_TILES = [1, 8, 9, 15, 16, 17, 32, 33];

const ON_TENSOR_CORES: Options[] = [
  ...crossed(
    [
      { heads: 3, dK: 64, dV: 64 },
      { heads: 2, dK: 96, dV: 32 },
      { heads: 2, dK: 32, dV: 96 },
      { heads: 1, dK: 128, dV: 128 },
    ],
    [
      { queries: [18, 3], causal: true, fused: true, dropout: 0.1 },
      { queries: [5, 20], keys: [19, 2] },
    ],
  ),
  ...crossed([{ ...TILED, queries: ROUND_TILES }], MASKS),
  { ...TILED, queries: ROUND_TILES, keys: ROUND_TILES.toReversed(), dropout: 0.3 },
  { ...TILED, queries: [150], causal: true, dropout: 0.1 },
  { ...TILED, queries: [2, 140], keys: [300, 3] },
  // A later tile of keys often brings a score far above all before it.
  ...crossed([{ ...TILED, queries: [50, 5], size: 6 }], [{}, { causal: true }]),
  // Too wide for them.
  { heads: 1, dK: 160, dV: 32, queries: [5, 3] },
];

const BUCKETS = 7;
/** As in T5, whose scores are not scaled; its queries and keys are small instead. */
const RELATIVE = { reach: 12, scale: 1, size: 0.5 };

const WITH_DISTANCES: Options[] = [
  ...crossed(crossed([SMALL, TILED], [{ ...RELATIVE, queries: [1, 5, 17, 33, 70] }]), MASKS),
  { heads: 3, dK: 64, dV: 64, ...RELATIVE, queries: [4, 66, 18] },
  { ...SMALL, reach: 100, queries: [9, 2], keys: [3, 20] },
  { ...SMALL, reach: 0, queries: [9], fused: true },
  ...crossed([SMALL, TILED], [{ scale: 0.1, queries: [4, 19], keys: [18, 1] }]),
];

const VARIANTS: Options[] = [
  ...crossed(HEADS, [
    { queries: [6, 1, 17], causal: true, fused: true, dropout: 0.1 },
    { queries: [4, 9, 1], keys: [18, 1, 7] },
  ]),
  ...crossed([{ ...SMALL, queries: [1] }], MASKS),
  ...crossed([{ ...SMALL, queries: MANY_LENGTHS }], MASKS),
  ...crossed([{ ...SMALL, queries: [63, 64, 65, 131] }], MASKS),
  { ...SMALL, queries: MANY_LENGTHS, keys: MANY_LENGTHS.toReversed(), dropout: 0.3 },
  { ...SMALL, queries: [1, 140, 3], keys: [140, 1, 600] },
  { ...SMALL, queries: [600], keys: [5], dropout: 0.1 },
  { heads: 1, dK: 4, dV: 3, queries: [530], causal: true },
  { heads: 4, dK: 32, dV: 32, queries: [12, 19, 8, 14, 23, 11], fused: true, dropout: 0.1 },
  // So many spans that a CPU's task takes all the heads of one, and a head that it packs in two parts.
  { ...SMALL, queries: Array.from({ length: 50 }, (_, i) => 1 + (i % 3)) },
  { heads: 1, dK: 515, dV: 2, queries: [3], size: 0.5 },
  // Most rows lose every weight.
  { ...SMALL, queries: [2, 3], dropout: 0.9 },
  // Scores of some hundreds: exp overflows unless the largest is taken out, and a masked one must not be that largest.
  ...crossed([{ ...SMALL, queries: [19, 5], size: 10 }], [{}, { causal: true }]),
  ...ON_TENSOR_CORES,
  ...WITH_DISTANCES,
];

/**
 * A score's rounding error grows with the score, and becomes a relative error of its weight. Beside bfloat16, a GPU
 * uses a rougher exponential.
 */
const accuracyOf = ({ narrow }: Stage, { size = 1 }: HeadOptions): Accuracy => ({
  tolerance: (narrow ? 4e-6 : 2e-6) * Math.max(1, size) ** 2,
});

/** Tensor cores take the weights, and the scores' gradients, in bfloat16. Terms reach a few times their usual size. */
function accuracyOfSpans(stage: Stage, options: HeadOptions, scale: number): Accuracy {
  if (stage.narrow && suitsTensorCores(options)) return { tolerance: 2 ** -8, scale: 2 * scale };
  return { ...accuracyOf(stage, options), scale };
}

function spansOf({ queries, keys = queries, firstKeys }: Options): number[][] {
  const before = (counts: readonly number[], span: number) => counts.slice(0, span).reduce((a, b) => a + b, 0);
  return queries.map((count, span) => [
    before(queries, span),
    count,
    firstKeys?.[span] ?? before(keys, span),
    keys[span],
  ]);
}

function split(matrix: Matrix, { heads, dK, dV }: HeadOptions): Matrix[] {
  const width = heads * dK;
  return [columnsOf(matrix, 0, width), columnsOf(matrix, width, width), columnsOf(matrix, 2 * width, heads * dV)];
}

function scoringOf(stage: Stage, { heads, scale, reach }: HeadOptions): Pick<Heads, "scale" | "distanceBias"> {
  if (reach === undefined) return { scale };
  // In no order, and the last bucket is never used.
  const buckets = stage.indices(
    "buckets",
    tabulate(1, 2 * reach + 1, (_, i) => (i * i + (i >> 1)) % (BUCKETS - 1)),
  );
  return { scale, distanceBias: { table: stage.real.input("biasTable", BUCKETS, heads), buckets } };
}

/** Key rows that are not `used` hold NaN, as the unfilled part of a cache may. */
function headsOf(stage: Stage, options: HeadOptions, queryRows: number, used: readonly number[]): Heads {
  const { heads, dK, dV, size = 1 } = options;
  const keyRows = Math.max(...used) + 1;
  const usedRows = new Set(used);
  const ifUsed = (row: number, value: number) => (usedRows.has(row) ? value : Number.NaN);
  return {
    heads,
    queries: stage.working.input("queries", queryRows, heads * dK, (noise) => noise * size),
    keys: stage.working.input("keys", keyRows, heads * dK, (noise, row) => ifUsed(row, noise * size)),
    values: stage.working.input("values", keyRows, heads * dV, (noise, row) => ifUsed(row, noise)),
  };
}

function fusedHeadsOf(stage: Stage, options: HeadOptions, rows: number): Heads {
  const { heads, dK, dV } = options;
  const [queries, keys, values] = split(stage.working.input("fused", rows, heads * (2 * dK + dV)), options);
  return { heads, queries, keys, values };
}

function attentionOf(stage: Stage, options: Options): Attention {
  const { heads, dV, causal = false } = options;
  const spans = spansOf(options);
  const rows = options.queries.reduce((a, b) => a + b);
  const used = spans.flatMap(([, , first, count]) => Array.from({ length: count }, (_, j) => first + j));
  return {
    ...(options.fused ? fusedHeadsOf(stage, options, rows) : headsOf(stage, options, rows, used)),
    ...scoringOf(stage, options),
    spans: stage.indices("spans", spans),
    causal,
    dropout: dropoutAt(options.dropout),
    out: stage.working.output("out", rows, heads * dV, accuracyOfSpans(stage, options, 1)),
    logSumExp: stage.real.output("logSumExp", rows, heads, {
      tolerance: stage.narrow ? 4e-6 : 1e-6,
      scale: Math.max(1, options.size ?? 1) ** 2,
    }),
  };
}

export const attend = casesOf<Options>(
  [
    ...VARIANTS,
    // In decoding, finished sentences leave gaps among the keys.
    { ...SMALL, queries: [4, 4, 2], keys: [7, 18, 1], firstKeys: [3, 15, 40] },
    { ...SMALL, queries: [1, 3, 2], keys: [5, 9, 9], firstKeys: [20, 2, 2], dropout: 0.3 },
    { ...SMALL, queries: [5, 17], firstKeys: [30, 4], causal: true },
    { ...SMALL, queries: [19, 5], size: 100 },
    { ...TILED, queries: [4, 4, 2], keys: [7, 18, 1], firstKeys: [3, 15, 40] },
  ],
  (stage, options) => stage.kernels.attend(attentionOf(stage, options)),
);

export const attendBackward = casesOf(VARIANTS, (stage, options) => {
  const attention = attentionOf(stage, options);
  const { queries, keys, values, out } = attention;
  stage.kernels.attend(attention);
  stage.freeze(out, attention.logSumExp);

  // A key's gradient sums over the queries that see it, and each of those terms over dV products.
  const { dK, dV, size = 1, scale = dK ** -0.5 } = options;
  const termSize = Math.max(1, size * scale * Math.sqrt(dK));
  const queriesPerKey = Math.max(1, ...spansOf(options).map(([, queryCount, , keyCount]) => queryCount / keyCount));
  const accuracy = accuracyOfSpans(stage, options, termSize * Math.sqrt(queriesPerKey * Math.max(1, dV / dK)));
  const [queryGradient, keyGradient, valueGradient] = options.fused
    ? split(stage.working.output("fusedGradient", out.rows, 2 * keys.columns + values.columns, accuracy), options)
    : Object.entries({ queryGradient: queries, keyGradient: keys, valueGradient: values }).map(([name, like]) =>
        stage.working.output(name, like.rows, like.columns, accuracy),
      );
  const outGradient = stage.working.input("outGradient", out.rows, out.columns);
  const biasShares =
    attention.distanceBias &&
    stage.real.output("biasShares", out.rows, BUCKETS * options.heads, accuracyOfSpans(stage, options, Math.sqrt(dV)));
  stage.kernels.attendBackward({ ...attention, outGradient, queryGradient, keyGradient, valueGradient, biasShares });
});

export const attendCache = casesOf<HeadOptions & { rows: number; length: number }>(
  [
    ...crossed(HEADS, [{ rows: 3, length: 6 }]),
    ...[1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 131, 600].map((length) => ({ ...SMALL, rows: 4, length })),
    { ...SMALL, rows: 1, length: 1 },
    { ...SMALL, rows: 3, length: 19, size: 10 },
    { ...SMALL, rows: 3, length: 19, size: 100 },
    { heads: 4, dK: 32, dV: 32, rows: 21, length: 12 },
    { heads: 3, dK: 64, dV: 64, rows: 3, length: 70 },
    ...crossed(
      [SMALL, { heads: 3, dK: 64, dV: 64 }],
      [1, 13, 70].map((length) => ({ ...RELATIVE, rows: 3, length })),
    ),
  ],
  (stage, options) => {
    const { rows, length, heads, dV } = options;
    // Each step adds `rows` rows to the cache. Beams share ancestors, and some rows are no beam's ancestor.
    const history = tabulate(rows, length, (row, step) => step * rows + ((row * (step + 1) + step) % rows));
    stage.kernels.attendCache({
      ...headsOf(stage, options, rows, history.flat()),
      ...scoringOf(stage, options),
      keyRows: stage.indices(
        "keyRows",
        history.flat().map((row) => [row]),
      ),
      // Later lists are shorter, and the third query shares the second's.
      lists: stage.indices(
        "lists",
        history.map((_, row) => (row === 2 ? 1 : row)).map((list) => [list * length, Math.max(1, length - list)]),
      ),
      out: stage.working.output("out", rows, heads * dV, accuracyOf(stage, options)),
    });
  },
);
