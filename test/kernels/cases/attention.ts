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
  // Most rows lose every weight.
  { ...SMALL, queries: [2, 3], dropout: 0.9 },
  // Scores of some hundreds: exp overflows unless the largest is taken out, and a masked one must not be that largest.
  ...crossed([{ ...SMALL, queries: [19, 5], size: 10 }], [{}, { causal: true }]),
];

/** A score's rounding error grows with the score, and becomes a relative error of its weight. */
const accuracyOf = ({ size = 1 }: HeadOptions): Accuracy => ({ tolerance: 2e-6 * size ** 2 });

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

/** Key rows that are not `used` hold NaN, as the unfilled part of a cache may. */
function headsOf(stage: Stage, options: HeadOptions, queryRows: number, used: readonly number[]): Heads {
  const { heads, dK, dV, size = 1 } = options;
  const keyRows = Math.max(...used) + 1;
  const usedRows = new Set(used);
  const ifUsed = (row: number, value: number) => (usedRows.has(row) ? value : Number.NaN);
  return {
    heads,
    queries: stage.input("queries", queryRows, heads * dK, (noise) => noise * size),
    keys: stage.input("keys", keyRows, heads * dK, (noise, row) => ifUsed(row, noise * size)),
    values: stage.input("values", keyRows, heads * dV, (noise, row) => ifUsed(row, noise)),
  };
}

function fusedHeadsOf(stage: Stage, options: HeadOptions, rows: number): Heads {
  const { heads, dK, dV } = options;
  const [queries, keys, values] = split(stage.input("fused", rows, heads * (2 * dK + dV)), options);
  return { heads, queries, keys, values };
}

function attentionOf(stage: Stage, options: Options): Attention {
  const { heads, dV, causal = false } = options;
  const spans = spansOf(options);
  const rows = options.queries.reduce((a, b) => a + b);
  const used = spans.flatMap(([, , first, count]) => Array.from({ length: count }, (_, j) => first + j));
  return {
    ...(options.fused ? fusedHeadsOf(stage, options, rows) : headsOf(stage, options, rows, used)),
    spans: stage.indices("spans", spans),
    causal,
    dropout: dropoutAt(options.dropout),
    out: stage.output("out", rows, heads * dV, accuracyOf(options)),
    logSumExp: stage.output("logSumExp", rows, heads, { scale: (options.size ?? 1) ** 2 }),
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
  ],
  (stage, options) => stage.kernels.attend(attentionOf(stage, options)),
);

export const attendBackward = casesOf(VARIANTS, (stage, options) => {
  const attention = attentionOf(stage, options);
  const { queries, keys, values, out } = attention;
  stage.kernels.attend(attention);
  stage.freeze(out, attention.logSumExp);

  // A key's gradient sums over the queries that see it, and each of those terms over dV products.
  const { dK, dV, size = 1 } = options;
  const queriesPerKey = Math.max(1, ...spansOf(options).map(([, queryCount, , keyCount]) => queryCount / keyCount));
  const accuracy = { ...accuracyOf(options), scale: size * Math.sqrt(queriesPerKey * Math.max(1, dV / dK)) };
  const [queryGradient, keyGradient, valueGradient] = options.fused
    ? split(stage.output("fusedGradient", out.rows, 2 * keys.columns + values.columns, accuracy), options)
    : Object.entries({ queryGradient: queries, keyGradient: keys, valueGradient: values }).map(([name, like]) =>
        stage.output(name, like.rows, like.columns, accuracy),
      );
  const outGradient = stage.input("outGradient", out.rows, out.columns);
  stage.kernels.attendBackward({ ...attention, outGradient, queryGradient, keyGradient, valueGradient });
});

export const attendCache = casesOf<HeadOptions & { rows: number; length: number }>(
  [
    ...crossed(HEADS, [{ rows: 3, length: 6 }]),
    ...[1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 131, 600].map((length) => ({ ...SMALL, rows: 4, length })),
    { ...SMALL, rows: 1, length: 1 },
    { ...SMALL, rows: 3, length: 19, size: 10 },
    { ...SMALL, rows: 3, length: 19, size: 100 },
    { heads: 4, dK: 32, dV: 32, rows: 21, length: 12 },
  ],
  (stage, options) => {
    const { rows, length, heads, dV } = options;
    // Each step adds `rows` rows to the cache. Beams share ancestors, and some rows are no beam's ancestor.
    const history = tabulate(rows, length, (row, step) => step * rows + ((row * (step + 1) + step) % rows));
    stage.kernels.attendCache({
      ...headsOf(stage, options, rows, history.flat()),
      history: stage.indices("history", history),
      out: stage.output("out", rows, heads * dV, accuracyOf(options)),
    });
  },
);
