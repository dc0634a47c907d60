/** The packed kernels over kernels/cpu/packed.h. */
import type { Backend } from "../backend.ts";
import { Check, checkCacheAttention } from "../checks.ts";
import type { TopTokens } from "../kernels.ts";
import { columnsOf, type Indices, type Matrix } from "../matrix.ts";
import {
  narrowWidth,
  type PackedKernels,
  type PackedMatrix,
  type PackedProduct,
  type PackedType,
  type TokenList,
} from "../packed.ts";
import type { HostWeights } from "../quantize.ts";
import { type Argument, type CallKernel, cacheArguments, embeddingArguments } from "./bindings.ts";

/** A multiple of every instruction set's panel. */
const PANEL_ROWS = 64;
const MOST_LANES = 16;
/** Weights go to the device about this many words at a time, so that no second copy of them is ever whole. */
const WORDS_AT_A_TIME = 2 ** 17;

/** What the kernels' fixed working memory holds. */
const MOST_COLUMNS = 65_536;
const MOST_CANDIDATES = 4096;

export type Memory = Pick<Backend, "allocate" | "free" | "upload">;

const argumentsOf = ({ address, rows, columns, type }: PackedMatrix): Argument[] => [
  address,
  rows,
  columns,
  type === "int8",
];

/** Rows of int8 as 32-bit words, with zeros to fill the last. */
function asWords(values: Int8Array, rows: number): Int32Array {
  const columns = values.length / rows;
  if (columns % 4 === 0 && values.byteOffset % 4 === 0) {
    return new Int32Array(values.buffer, values.byteOffset, values.length / 4);
  }
  const stride = 4 * Math.ceil(columns / 4);
  const padded = new Int8Array(rows * stride);
  for (let row = 0; row < rows; row++) padded.set(values.subarray(row * columns, (row + 1) * columns), row * stride);
  return new Int32Array(padded.buffer);
}

function bytesOf({ type, rows, columns }: Omit<PackedMatrix, "address">): number {
  const words = type === "int8" ? Math.ceil(columns / 4) : columns;
  return 4 * Math.ceil(rows / PANEL_ROWS) * PANEL_ROWS * (words + 2);
}

function pack(call: CallKernel, memory: Memory, numbers: HostWeights, rows: number): PackedMatrix {
  const { values, scales } = numbers instanceof Float32Array ? { values: numbers, scales: undefined } : numbers;
  const columns = values.length / rows;
  if (!Number.isInteger(columns) || columns < 1 || columns > MOST_COLUMNS || (scales && scales.length !== rows)) {
    throw new RangeError(`${values.length} numbers cannot be packed as ${rows} rows`);
  }
  const words = values instanceof Int8Array ? asWords(values, rows) : values;
  const width = words.length / rows;
  const address = memory.allocate(bytesOf({ type: scales ? "int8" : "float32", rows, columns }));
  const packed: PackedMatrix = { type: scales ? "int8" : "float32", address, rows, columns };

  const step = PANEL_ROWS * Math.ceil(Math.min(rows, WORDS_AT_A_TIME / width) / PANEL_ROWS);
  const staging = memory.allocate(4 * step * (width + 1));
  for (let first = 0; first < rows; first += step) {
    const count = Math.min(step, rows - first);
    const part: Matrix = { type: "float32", address: staging, rows: count, columns: width, stride: width };
    const partScales = { ...part, address: staging + 4 * step * width, rows: 1, columns: count };
    memory.upload(part.address, words.subarray(first * width, (first + count) * width));
    if (scales) memory.upload(partScales.address, scales.subarray(first, first + count));
    call("pack_weights", ...argumentsOf(packed), first, part, partScales);
  }
  memory.free(staging);
  return packed;
}

export function bindPackedKernels(call: CallKernel, memory: Memory, type?: PackedType): PackedKernels {
  const check = new Check("packed", "float32", "float32");

  const soundLists = new WeakSet<Indices>();

  function productArguments({ x, weights, bias }: PackedProduct, isByRows?: true): Argument[] {
    if (weights.isByRows !== isByRows) check.fail("weights", "have the other layout");
    check.shape("x", x, x.rows, weights.columns);
    if (bias) check.shape("bias", bias, 1, weights.rows);
    return [x, ...argumentsOf(weights), bias];
  }

  function choiceArguments({ x, weights }: PackedProduct, choice: Omit<TopTokens, "logits">): Argument[] {
    const { bans, tokens, logProbabilities } = choice;
    check.choice(choice, x.rows, weights.rows);
    if (tokens.columns > MOST_CANDIDATES) check.fail("tokens", `has more than ${MOST_CANDIDATES} columns`);
    return [bans, tokens, logProbabilities];
  }

  function checkNarrow(cache: Matrix, heads: number, keys: Matrix, values: Matrix): void {
    check.matrix("keys", keys);
    if (keys.columns % (4 * heads) !== 0 || values.columns % (4 * heads) !== 0)
      check.fail("heads", "are not in whole words");
    check.shape("cache", cache, cache.rows, narrowWidth(heads, keys.columns + values.columns));
  }

  /** Once, since a list serves every step of its sentence. */
  function checkList(tokens: Indices, weights: PackedMatrix): void {
    if (!soundLists.has(tokens)) check.indices("list", tokens, 1, tokens.columns, 0, weights.rows);
    soundLists.add(tokens);
  }

  /** For each list: the address and number of its tokens, and its first row and number of rows. */
  function tableOf(lists: readonly TokenList[], { x, weights }: PackedProduct): Float64Array {
    const table = new Float64Array(4 * lists.length);
    let first = 0;
    for (const [i, { rows, tokens }] of lists.entries()) {
      checkList(tokens, weights);
      table.set([tokens.address, tokens.columns, first, rows], 4 * i);
      first += rows;
    }
    if (first !== x.rows) check.fail("lists", `cover ${first} rows, not ${x.rows}`);
    return table;
  }

  return {
    type,
    pack: (numbers, rows) => pack(call, memory, numbers, rows),
    bytesOf,
    multiply(product, activation, out) {
      check.shape("out", out, product.x.rows, product.weights.rows);
      call("multiply_packed", ...productArguments(product), activation === "relu", out);
    },
    embed(embedding, table, positionTable, out) {
      check.shape("out", out, out.rows, table.columns);
      check.embedding(embedding, out, table.rows, positionTable);
      call("embed_packed", ...embeddingArguments(embedding), ...argumentsOf(table), positionTable, out);
    },
    topTokens(product, choice) {
      call("top_tokens_packed", ...productArguments(product), ...choiceArguments(product, choice), undefined);
    },
    pick(weights, rows) {
      check.indices("rows", rows, 1, rows.columns, 0, weights.rows);
      const shape = { ...weights, rows: rows.columns };
      const picked = { ...shape, address: memory.allocate(bytesOf(shape)) };
      call("pick_outputs", ...argumentsOf(weights), ...argumentsOf(picked), rows);
      return picked;
    },
    byRows(weights) {
      const { type, rows, columns } = weights;
      const words = Math.ceil(columns / (type === "int8" ? 4 : 1) / MOST_LANES) * MOST_LANES;
      const address = memory.allocate(4 * rows * (words + 2));
      call("unpack_rows", ...argumentsOf(weights), address);
      return { ...weights, address, isByRows: true };
    },
    topListed(product, lists, choice, common) {
      const given = [...productArguments(product, true), ...choiceArguments(product, choice)];
      const table = tableOf(lists, product);
      const { x } = product;
      const address = memory.allocate(table.byteLength + 4 * x.rows);
      memory.upload(address, table);
      const logSums: Matrix = {
        type: "float32",
        address: address + table.byteLength,
        rows: x.rows,
        columns: 1,
        stride: 1,
      };
      if (common) {
        const { weights, bias, bans, tokens } = common;
        checkList(tokens, product.weights);
        if (tokens.columns !== weights.rows) check.fail("common tokens", "are not as many as their weights");
        const dense = { x, weights, bias };
        call("top_tokens_packed", ...productArguments(dense), ...choiceArguments(dense, { ...choice, bans }), logSums);
      }
      call("top_listed", ...given, address, lists.length, common?.tokens, logSums);
      memory.free(address);
    },
    scatterNarrow(cache, rows, { heads, keys, values }) {
      checkNarrow(cache, heads, keys, values);
      check.shape("values", values, keys.rows, values.columns);
      check.indices("rows", rows, keys.rows, 1, 0, cache.rows);
      call("scatter_narrow", cache, rows, heads, keys, values);
    },
    attendNarrow({ heads, queries, scale, distanceBias, keyRows, lists, out }, cache) {
      checkNarrow(cache, heads, queries, out);
      const keys = columnsOf(cache, 0, queries.columns / 4);
      const values = columnsOf(cache, keys.columns, out.columns / 4);
      const attention = { heads, queries, scale, distanceBias, keyRows, lists, out, keys, values };
      checkCacheAttention(check, attention, 4);
      call("attend_narrow", ...cacheArguments(attention));
    },
  };
}
